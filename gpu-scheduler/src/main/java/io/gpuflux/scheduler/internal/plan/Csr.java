package io.gpuflux.scheduler.internal.plan;

import org.jspecify.annotations.Nullable;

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
    private final boolean denseRows;

    /** Threads that race may each make one, and they are equal. */
    private volatile float @Nullable [] floatValues;

    public Csr(int columns, int[] rowOffsets, int[] columnIndexes, double[] values) {
        this.columns = columns;
        this.rowOffsets = rowOffsets;
        this.columnIndexes = columnIndexes;
        this.values = values;
        int longest = 0;
        boolean dense = true;
        for (int row = 1; row < rowOffsets.length; row++) {
            int start = rowOffsets[row - 1];
            int length = rowOffsets[row] - start;
            longest = Math.max(longest, length);
            dense &= length == 0 || columnIndexes[start + length - 1] - columnIndexes[start] == length - 1;
        }
        this.longestRow = longest;
        this.denseRows = dense;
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

    /** Whether no row skips a column between its first entry and its last, as in a full, banded or triangular matrix. */
    public boolean hasDenseRows() {
        return denseRows;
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

    /** Returns the entries as floats. They are made when first needed, and kept for as long as the matrix. */
    public float[] floatValues() {
        float[] rounded = floatValues;
        if (rounded == null) {
            rounded = new float[values.length];
            for (int i = 0; i < values.length; i++) {
                rounded[i] = (float) values[i];
            }
            floatValues = rounded;
        }
        return rounded;
    }

    @Override
    public String toString() {
        return rows() + " x " + columns + ", " + entries() + " entries";
    }
}
