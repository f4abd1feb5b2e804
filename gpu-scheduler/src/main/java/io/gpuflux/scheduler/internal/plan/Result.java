package io.gpuflux.scheduler.internal.plan;

import java.util.ArrayList;
import java.util.List;

/** What a back end makes of a batch. */
public sealed interface Result {
    /** An output for each of the plan's terminals, in their order. */
    record Outputs(List<Output> byTerminal) implements Result {}

    /** Java would have thrown for some row, so there are no outputs. */
    record Flagged() implements Result {}

    /** Returns the arrays of a batch's first column as its output. Each slice of an array gives the whole. */
    static Result unchanged(Batch batch) {
        Column column = batch.columns().get(0);
        List<Object> arrays = new ArrayList<>(batch.pieces());
        for (int piece = 0; piece < batch.pieces(); piece++) {
            arrays.add(column.element().resize(column.piece(piece), batch.wholeLength(piece)));
        }
        return new Outputs(List.of(new Output.Arrays(arrays)));
    }

    /** Returns a terminal's output, from a result that is not flagged. */
    default Output output(int terminal) {
        return ((Outputs) this).byTerminal().get(terminal);
    }
}
