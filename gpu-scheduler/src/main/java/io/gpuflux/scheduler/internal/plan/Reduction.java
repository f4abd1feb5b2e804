package io.gpuflux.scheduler.internal.plan;

/**
 * Reduces one terminal's output for each row to its output for each of some {@link Cells}, on the host. It takes the rows
 * in order and keeps a little for each cell, since gathering a cell's rows would miss the cache. It is for one thread.
 */
public sealed interface Reduction permits MarksReduction, SamplesReduction, BucketsReduction {
    /** Returns the reduction of outputs like this one, which is one for each row. */
    static Reduction of(Output like, Cells cells) {
        if (like instanceof Output.Bucketed) {
            return new BucketsReduction(cells);
        }
        return like instanceof Output.Sampled ? new SamplesReduction(cells) : new MarksReduction(cells);
    }

    /** Returns a result whose outputs are all by cell. Those that were so already stay. */
    static Result byCell(Result result, Cells cells) {
        return new Result.Outputs(((Result.Outputs) result)
                .byTerminal().stream().map(output -> byCell(output, cells)).toList());
    }

    private static Output byCell(Output output, Cells cells) {
        if (!output.isByRow()) {
            return output;
        }
        Reduction reduction = of(output, cells);
        reduction.add(output, 0, cells.cellOfRow().length);
        return reduction.finish();
    }

    /** Adds the batch's next rows, which stand at the start of an output. */
    void add(Output output, int firstRow, int rows);

    Output finish();
}
