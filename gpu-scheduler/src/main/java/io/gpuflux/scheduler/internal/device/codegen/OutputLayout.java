package io.gpuflux.scheduler.internal.device.codegen;

import io.gpuflux.scheduler.internal.device.codegen.BufferLayout.Dimension;
import io.gpuflux.scheduler.internal.device.codegen.BufferLayout.Section;
import io.gpuflux.scheduler.internal.expr.Node;
import io.gpuflux.scheduler.internal.plan.Body;
import io.gpuflux.scheduler.internal.plan.Plan;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * A kernel's output: a flag that says that Java would have thrown, and then the sections of each terminal.
 *
 * @param counting whether histograms come back as counts, and not as each row's bucket
 * @param flag empty if the plan cannot fail
 */
record OutputLayout(boolean counting, Section flag, List<TerminalEpilogue> epilogues, BufferLayout layout) {
    static OutputLayout of(Plan.Code code, boolean counting) {
        List<Body> bodies = code.bodies();
        boolean canFail = bodies.stream().anyMatch(body -> body.failed() != Node.NONE);
        Section flag = new Section("flag", Dimension.ONCE, canFail ? BufferLayout.ALIGNMENT : 0);
        List<TerminalEpilogue> epilogues = TerminalEpilogue.of(bodies.get(bodies.size() - 1), counting);
        Stream<Section> sections = epilogues.stream().flatMap(epilogue -> epilogue.sections().stream());
        return new OutputLayout(
                counting, flag, epilogues, new BufferLayout("out", Stream.concat(Stream.of(flag), sections)));
    }

    /** Returns the ranges that kernels add to, which must start as zeros: the flag, and counters. */
    List<BatchLayout.Range> zeroed(BatchLayout sizes) {
        List<BatchLayout.Range> ranges = new ArrayList<>(List.of(new BatchLayout.Range(0, flag.itemBytes())));
        for (TerminalEpilogue epilogue : epilogues) {
            for (Section section : epilogue.sections()) {
                if (section.dimension() == Dimension.COUNTERS) {
                    long start = layout.offset(section, sizes);
                    long end = start + section.itemBytes() * sizes.size(Dimension.COUNTERS);
                    // Each range costs a call into the driver, so neighbours are joined.
                    if (ranges.get(ranges.size() - 1).end() == start) {
                        start = ranges.remove(ranges.size() - 1).start();
                    }
                    ranges.add(new BatchLayout.Range(start, end));
                }
            }
        }
        return ranges;
    }
}
