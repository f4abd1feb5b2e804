package io.gpuflux.scheduler.internal.device.codegen;

import io.gpuflux.scheduler.Tuning.Counters;
import io.gpuflux.scheduler.internal.bins.Binning;
import io.gpuflux.scheduler.internal.bins.Tally;
import io.gpuflux.scheduler.internal.device.codegen.BufferLayout.Dimension;
import io.gpuflux.scheduler.internal.device.codegen.BufferLayout.Section;
import io.gpuflux.scheduler.internal.plan.Output;
import io.gpuflux.scheduler.internal.plan.Terminal;
import java.nio.ByteBuffer;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Counts a histogram on the device, and brings back its counters and a summary from each group.
 *
 * <p>A layout may have far more buckets than a batch touches, so buckets share a ring of counters: bucket b counts in
 * slot b modulo the ring's size. The summaries give the lowest and highest bucket touched. If those are further apart
 * than the ring is long, the counts are void.
 */
final class CountsEpilogue extends TerminalEpilogue {

    private final Terminal.Histogram terminal;
    private final int index;
    private final int histograms;
    private final Section counters = section(Dimension.COUNTERS, Integer.BYTES);
    private final Section summaries = section(Dimension.GROUPS, Summary.BYTES);

    /** The index is its place among the plan's histograms, which share private and local memory. */
    CountsEpilogue(Terminal.Histogram terminal, int index, int histograms) {
        super("counts");
        this.terminal = terminal;
        this.index = index;
        this.histograms = histograms;
    }

    @Override
    long localBytes(Geometry geometry, int counterSlots) {
        long local = (long) histograms * geometry.localWords(counterSlots) * Integer.BYTES;
        return (long) geometry.groupSize() * Summary.BYTES + local;
    }

    @Override
    public Map<String, Long> scratch(BatchLayout batch) {
        Geometry geometry = batch.plan.geometry;
        long sets = batch.groups * geometry.groupSize() * histograms * geometry.copies();
        return geometry.counters() == Counters.PRIVATE
                ? Map.of("privateCounters", sets * batch.plan.counterSlots() * Integer.BYTES)
                : Map.of();
    }

    @Override
    public String open(BodyWriter kernel) {
        kernel.include("extremes.cl");
        kernel.include("summary.cl");
        if (kernel.geometry().packed()) {
            kernel.include("packed-counters.cl");
        }
        kernel.addParameter("local long *shared, const int ring, const int firstGroup");
        if (kernel.geometry().counters() == Counters.PRIVATE) {
            kernel.addParameter("global uint *restrict privateCounters");
        }
        return fill("counts-open.cl", kernel);
    }

    @Override
    public String row(BodyWriter kernel) {
        return fill("counts-row.cl", kernel);
    }

    @Override
    public String close(BodyWriter kernel) {
        return fill("counts-close.cl", kernel);
    }

    private String fill(String snippet, BodyWriter kernel) {
        Geometry geometry = kernel.geometry();
        return kernel.substitutions()
                .with("c", index)
                .with("histograms", histograms)
                .with("private", geometry.counters() == Counters.PRIVATE)
                .with("local", geometry.counters() == Counters.LOCAL)
                .with("packed", geometry.packed())
                .with("copies", geometry.copies())
                .with("value", kernel.value(terminal.summand()))
                .with("code", kernel.value(terminal.code()))
                .with("counters", kernel.address(counters))
                .with("summaries", kernel.address(summaries))
                .fill(snippet);
    }

    @Override
    @Nullable
    Output read(Readback from) {
        Summary all = Summary.NONE;
        ByteBuffer byGroup = from.view(summaries);
        for (long group = 0; group < from.layout().groups; group++) {
            all = all.plus(Summary.read(byGroup));
        }
        int ring = from.layout().plan.ring;
        int first = all.first();
        int touched = all.touched();
        if (touched > ring) {
            return null;
        }
        int[] special = new int[Binning.FIRST_BUCKET];
        int[] counts = new int[touched];
        int start = first % ring;
        int beforeWrap = Math.min(touched, ring - start);
        from.view(counters)
                .asIntBuffer()
                .get(0, special)
                .get(Binning.FIRST_BUCKET + start, counts, 0, beforeWrap)
                .get(Binning.FIRST_BUCKET, counts, beforeWrap, touched - beforeWrap);
        return new Output.Counted(
                new Tally(special, Binning.FIRST_BUCKET + first, counts, all.sum(), all.min(), all.max()));
    }
}
