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

    /** Adds the 2 x 2 block that multiplies a vector's real and imaginary parts by a complex entry. */
    void addComplex(int row, int column, double real, double imaginary) {
        addToBothParts(row, column, real);
        add(2 * row, 2 * column + 1, 0.0 - imaginary);
        add(2 * row + 1, 2 * column, imaginary);
    }

    /** Adds the diagonal of that block, which is all of it for a real entry. */
    void addToBothParts(int row, int column, double real) {
        add(2 * row, 2 * column, real);
        add(2 * row + 1, 2 * column + 1, real);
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
