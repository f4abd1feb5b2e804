package io.gpuflux.scheduler.internal.device.codegen;

import io.gpuflux.scheduler.internal.device.codegen.BufferLayout.Dimension;
import io.gpuflux.scheduler.internal.device.codegen.BufferLayout.Section;
import io.gpuflux.scheduler.internal.plan.Body;
import io.gpuflux.scheduler.internal.plan.Output;
import io.gpuflux.scheduler.internal.plan.Plan;
import io.gpuflux.scheduler.internal.plan.Terminal;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** All that a device does for one {@link Terminal}: its kernel code, its sections of the output, and reading them. */
abstract class TerminalEpilogue implements Epilogue {
    final List<Section> sections = new ArrayList<>();
    private final String kind;

    TerminalEpilogue(String kind) {
        this.kind = kind;
    }

    /** Returns an epilogue for each of a plan's terminals. With {@code counting}, histograms are counted on the device. */
    static List<TerminalEpilogue> of(Plan plan, boolean counting) {
        Body body = plan.last();
        int histograms = histograms(body);
        int counted = 0;
        List<TerminalEpilogue> epilogues = new ArrayList<>();
        for (Terminal terminal : body.terminals()) {
            if (terminal instanceof Terminal.Values values) {
                epilogues.add(new ValuesEpilogue(values, body.element(values.value())));
            } else if (terminal instanceof Terminal.Survivors survivors) {
                epilogues.add(new SurvivorsEpilogue(survivors, body.element(survivors.value())));
            } else if (terminal instanceof Terminal.Count count) {
                epilogues.add(new MarksEpilogue(count));
            } else if (terminal instanceof Terminal.Stats stats) {
                epilogues.add(new SamplesEpilogue(stats));
            } else if (counting) {
                epilogues.add(new CountsEpilogue((Terminal.Histogram) terminal, counted++, histograms));
            } else {
                epilogues.add(new BucketsEpilogue(
                        (Terminal.Histogram) terminal, plan.code().grouped()));
            }
        }
        return List.copyOf(epilogues);
    }

    static int histograms(Body body) {
        return (int) body.terminals().stream()
                .filter(Terminal.Histogram.class::isInstance)
                .count();
    }

    @Override
    public final String kind() {
        return kind;
    }

    /** Adds a section to the output. It is for constructors. */
    final Section section(Dimension dimension, int itemBytes) {
        Section section = new Section(dimension, itemBytes);
        sections.add(section);
        return section;
    }

    /** Returns how much it needs of the local memory {@code shared}, which all of a kernel's epilogues share. */
    long localBytes(Geometry geometry, int counterSlots) {
        return 0;
    }

    /** Returns the kernels that it runs after the last pass. */
    List<Launch> launches(BatchLayout batch) {
        return List.of();
    }

    /** Returns the parts of the output that it needs on the host. */
    List<BatchLayout.Range> wanted(BatchLayout batch) {
        return batch.ranges(sections);
    }

    /** Returns what more it needs, now that it can see what it {@link #wanted}. */
    List<BatchLayout.Range> wantedNext(Readback from) {
        return List.of();
    }

    /** Copies its result to the heap. Returns null if the batch must run again without counting. */
    abstract @Nullable Output read(Readback from);
}
