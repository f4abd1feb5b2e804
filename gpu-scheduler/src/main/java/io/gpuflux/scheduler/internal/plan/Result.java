package io.gpuflux.scheduler.internal.plan;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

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

    /** Returns that of the first of a batch's pieces, or null if some output is one sum over them all. */
    default @Nullable Result head(int pieces, int all) {
        List<Output> heads = new ArrayList<>();
        for (Output output : ((Outputs) this).byTerminal()) {
            if (output instanceof Output.Arrays values) {
                heads.add(new Output.Arrays(values.arrays().subList(0, pieces)));
            } else if (output instanceof Output.Selected kept) {
                heads.add(new Output.Selected(
                        kept.indexes().subList(0, pieces), kept.values().subList(0, pieces)));
            } else if (output instanceof Output.Summarized stats && stats.moments().length == all) {
                heads.add(new Output.Summarized(Arrays.copyOf(stats.moments(), pieces)));
            } else if (output.isByRow()) {
                heads.add(output);
            } else {
                return null;
            }
        }
        return new Outputs(heads);
    }

    /** Returns a terminal's output, from a result that is not flagged. */
    default Output output(int terminal) {
        return ((Outputs) this).byTerminal().get(terminal);
    }
}
