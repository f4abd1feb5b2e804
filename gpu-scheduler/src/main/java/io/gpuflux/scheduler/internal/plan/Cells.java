package io.gpuflux.scheduler.internal.plan;

/**
 * A batch's rows, sorted into <em>cells</em>. The rows of a cell go to the same results, as those of one key in one
 * window do, so each terminal need only give one aggregate for all of them.
 *
 * @param cellOfRow for each row of the batch, its cell or {@link #NONE}
 * @param starts for each cell, how many rows the cells before it have; and after those, how many all have
 */
@SuppressWarnings("ArrayRecordComponent")
public record Cells(int[] cellOfRow, int[] starts) {
    /** The cell of a row that counts nowhere. */
    public static final int NONE = -1;

    /** Returns so many cells, given that of each row. It keeps the array. */
    public static Cells of(int count, int[] cellOfRow) {
        int[] starts = new int[count + 1];
        for (int cell : cellOfRow) {
            starts[cell + 1]++;
        }
        starts[0] = 0;
        for (int cell = 0; cell < count; cell++) {
            starts[cell + 1] += starts[cell];
        }
        return new Cells(cellOfRow, starts);
    }

    public int count() {
        return starts.length - 1;
    }

    public int size(int cell) {
        return starts[cell + 1] - starts[cell];
    }

    /** Returns the rows in all cells. */
    public int rows() {
        return starts[count()];
    }

    /** Returns a new list of the rows, cell by cell. */
    public int[] sortedRows() {
        int[] next = starts.clone();
        int[] sorted = new int[rows()];
        for (int row = 0; row < cellOfRow.length; row++) {
            if (cellOfRow[row] != NONE) {
                sorted[next[cellOfRow[row]]++] = row;
            }
        }
        return sorted;
    }
}
