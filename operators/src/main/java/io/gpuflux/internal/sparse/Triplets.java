package io.gpuflux.internal.sparse;

import io.gpuflux.scheduler.internal.plan.Csr;
import java.util.Arrays;

/** A growing list of (row, column, value) entries, whose indexes the caller has checked. */
final class Triplets {
    /** The longest array that every JVM allocates. */
    static final int MAX_ENTRIES = Integer.MAX_VALUE - 8;

    private final int rows;
    private final int columns;
    private int[] rowIndexes = {};
    private int[] columnIndexes = {};
    private double[] values = {};
    private int size;

    Triplets(int rows, int columns) {
        this.rows = rows;
        this.columns = columns;
    }

    void add(int row, int column, double value) {
        if (size == values.length) {
            grow();
        }
        rowIndexes[size] = row;
        columnIndexes[size] = column;
        values[size++] = value;
    }

    Csr toCsr() {
        return CsrAssembler.ofTriplets(rows, columns, rowIndexes, columnIndexes, values, size);
    }

    private void grow() {
        if (size == MAX_ENTRIES) {
            throw new IllegalArgumentException("A matrix has at most " + MAX_ENTRIES + " entries");
        }
        int capacity = (int) Math.min(MAX_ENTRIES, size * 3L / 2 + 256);
        rowIndexes = Arrays.copyOf(rowIndexes, capacity);
        columnIndexes = Arrays.copyOf(columnIndexes, capacity);
        values = Arrays.copyOf(values, capacity);
    }
}
