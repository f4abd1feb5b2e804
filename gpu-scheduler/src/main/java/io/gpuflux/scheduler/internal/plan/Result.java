package io.gpuflux.scheduler.internal.plan;

import java.util.List;

/** What a back end makes of a batch. */
public sealed interface Result {
    /** An output for each of the plan's terminals, in their order. */
    record Outputs(List<Output> byTerminal) implements Result {}

    /** Java would have thrown for some row, so there are no outputs. */
    record Flagged() implements Result {}

    /** Returns a terminal's output, from a result that is not flagged. */
    default Output output(int terminal) {
        return ((Outputs) this).byTerminal().get(terminal);
    }
}
