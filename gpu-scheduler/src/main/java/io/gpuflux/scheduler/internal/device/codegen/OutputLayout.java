package io.gpuflux.scheduler.internal.device.codegen;

import io.gpuflux.scheduler.internal.device.codegen.BufferLayout.Dimension;
import io.gpuflux.scheduler.internal.device.codegen.BufferLayout.Section;
import io.gpuflux.scheduler.internal.plan.Plan;
import java.util.List;
import java.util.stream.Stream;

/**
 * A kernel's output: the next state, the sections of each terminal, and a flag that says that Java would have thrown.
 *
 * @param counting whether histograms come back as counts, and not as each row's bucket
 * @param flag empty if the plan cannot fail
 */
record OutputLayout(boolean counting, Section flag, List<TerminalEpilogue> epilogues, BufferLayout layout) {
    static OutputLayout of(Plan plan, StateLayout state, boolean counting) {
        Section flag = new Section(Dimension.ONCE, plan.canFail() ? BufferLayout.ALIGNMENT : 0);
        List<TerminalEpilogue> epilogues = TerminalEpilogue.of(plan, counting);
        Stream<Section> sections = Stream.concat(
                state.sections().stream(), epilogues.stream().flatMap(epilogue -> epilogue.sections.stream()));
        return new OutputLayout(
                counting, flag, epilogues, new BufferLayout("out", Stream.concat(Stream.of(flag), sections)));
    }
}
