package io.gpuflux.scheduler.internal.plan;

import java.util.Arrays;

/** Counts each cell's marked rows. */
final class MarksReduction implements Reduction {
    private final Cells cells;

    /** The rows that are in no cell count in the first, which saves a branch. */
    private final int[] counts;

    private boolean allCount;

    MarksReduction(Cells cells) {
        this.cells = cells;
        this.counts = new int[cells.count() + 1];
    }

    @Override
    public void add(Output output, int firstRow, int rows) {
        byte[] marks = ((Output.Marked) output).counts();
        int[] cellOfRow = cells.cellOfRow();
        allCount = marks == null;
        for (int row = 0; marks != null && row < rows; row++) {
            counts[cellOfRow[firstRow + row] + 1] += marks[row];
        }
    }

    @Override
    public Output finish() {
        int[] totals = new int[cells.count()];
        Arrays.setAll(totals, cell -> allCount ? cells.size(cell) : counts[cell + 1]);
        return new Output.Totalled(totals);
    }
}
