package io.gpuflux.scheduler.internal.plan;

/**
 * A valid matrix in compressed sparse rows, with each row's columns ascending and distinct. It takes over its arrays,
 * and nothing may change them. Devices keep their copy of it by its identity.
 */
public final class Csr {
    private final int columns;
    private final int[] rowOffsets;
    private final int[] columnIndexes;
    private final double[] values;
    private final int longestRow;

    public Csr(int columns, int[] rowOffsets, int[] columnIndexes, double[] values) {
        this.columns = columns;
        this.rowOffsets = rowOffsets;
        this.columnIndexes = columnIndexes;
        this.values = values;
        int longest = 0;
        for (int row = 1; row < rowOffsets.length; row++) {
            longest = Math.max(longest, rowOffsets[row] - rowOffsets[row - 1]);
        }
        this.longestRow = longest;
    }

    public int rows() {
        return rowOffsets.length - 1;
    }

    public int columns() {
        return columns;
    }

    public int entries() {
        return values.length;
    }

    public int longestRow() {
        return longestRow;
    }

    public int[] rowOffsets() {
        return rowOffsets;
    }

    public int[] columnIndexes() {
        return columnIndexes;
    }

    /** Returns the entries. A product of floats rounds each of them to a float first. */
    public double[] values() {
        return values;
    }

    @Override
    public String toString() {
        return rows() + " x " + columns + ", " + entries() + " entries";
    }
}
