package io.gpuflux.internal.sparse;

import io.gpuflux.scheduler.internal.plan.Csr;
import io.gpuflux.sparse.SparseMatrix;
import java.util.Arrays;
import java.util.function.IntFunction;

/** Checks a matrix given in CSR, CSC, COO or dense format, and copies it into compressed rows. */
public final class MatrixFormats {
    private MatrixFormats() {}

    public static Csr csr(int rows, int columns, int[] rowOffsets, int[] columnIndexes, double[] values) {
        requireDimensions(rows, columns);
        requireOffsets("row", rows, rowOffsets, values.length);
        requireIndexes("column", columns, columnIndexes, values.length);
        return CsrAssembler.ofRows(columns, rowOffsets.clone(), columnIndexes.clone(), values.clone());
    }

    public static Csr csc(int rows, int columns, int[] columnOffsets, int[] rowIndexes, double[] values) {
        requireDimensions(rows, columns);
        requireOffsets("column", columns, columnOffsets, values.length);
        requireIndexes("row", rows, rowIndexes, values.length);
        int[] columnIndexes = new int[values.length];
        for (int column = 0; column < columns; column++) {
            Arrays.fill(columnIndexes, columnOffsets[column], columnOffsets[column + 1], column);
        }
        return CsrAssembler.ofTriplets(rows, columns, rowIndexes, columnIndexes, values, values.length);
    }

    public static Csr coo(int rows, int columns, int[] rowIndexes, int[] columnIndexes, double[] values) {
        requireDimensions(rows, columns);
        requireIndexes("row", rows, rowIndexes, values.length);
        requireIndexes("column", columns, columnIndexes, values.length);
        return CsrAssembler.ofTriplets(rows, columns, rowIndexes, columnIndexes, values, values.length);
    }

    public static Csr complexCoo(
            int rows, int columns, int[] rowIndexes, int[] columnIndexes, double[] real, double[] imaginary) {
        requireDimensions("complex matrix", rows, columns, SparseMatrix.MAX_DIMENSION / 2);
        requireLength("imaginary", imaginary.length, "real", real.length);
        requireLength("rowIndexes", rowIndexes.length, "real", real.length);
        requireLength("columnIndexes", columnIndexes.length, "real", real.length);
        requireIndexes("row", rows, rowIndexes, real.length);
        requireIndexes("column", columns, columnIndexes, real.length);
        Triplets triplets = new Triplets(2 * rows, 2 * columns);
        for (int i = 0; i < real.length; i++) {
            triplets.addComplex(rowIndexes[i], columnIndexes[i], real[i], imaginary[i]);
        }
        return triplets.toCsr();
    }

    public static Csr dense(int rows, IntFunction<double[]> rowAt) {
        int columns = rows == 0 ? 0 : rowAt.apply(0).length;
        requireDimensions(rows, columns);
        Triplets triplets = new Triplets(rows, columns);
        for (int row = 0; row < rows; row++) {
            double[] values = rowAt.apply(row);
            if (values.length != columns) {
                throw new IllegalArgumentException(
                        "Row " + row + " has length " + values.length + ", but row 0 has length " + columns);
            }
            for (int column = 0; column < columns; column++) {
                if (values[column] != 0) {
                    triplets.add(row, column, values[column]);
                }
            }
        }
        return triplets.toCsr();
    }

    public static double[] widen(float[] values) {
        double[] wide = new double[values.length];
        Arrays.setAll(wide, i -> values[i]);
        return wide;
    }

    private static void requireDimensions(int rows, int columns) {
        requireDimensions("matrix", rows, columns, SparseMatrix.MAX_DIMENSION);
    }

    private static void requireDimensions(String kind, int rows, int columns, int limit) {
        if (Math.min(rows, columns) < 0 || Math.max(rows, columns) > limit) {
            throw new IllegalArgumentException("A " + kind + " cannot be " + rows + " x " + columns
                    + ": each dimension must be from 0 to " + limit);
        }
    }

    private static void requireLength(String name, int length, String other, int expected) {
        if (length != expected) {
            throw new IllegalArgumentException(
                    name + " has length " + length + ", but " + other + " has length " + expected);
        }
    }

    private static void requireOffsets(String axis, int dimension, int[] offsets, int entries) {
        String name = axis + "Offsets";
        if (offsets.length != dimension + 1) {
            throw new IllegalArgumentException(name + " has length " + offsets.length + ", but " + (dimension + 1)
                    + " offsets are needed for " + dimension + " " + axis + "s");
        }
        if (offsets[0] != 0) {
            throw new IllegalArgumentException(name + "[0] is " + offsets[0] + ", but offsets start at 0");
        }
        for (int i = 1; i <= dimension; i++) {
            if (offsets[i] < offsets[i - 1]) {
                throw new IllegalArgumentException(
                        name + "[" + i + "] is " + offsets[i] + ", less than the " + offsets[i - 1] + " before it");
            }
        }
        if (offsets[dimension] != entries) {
            throw new IllegalArgumentException(name + "[" + dimension + "] is " + offsets[dimension]
                    + ", but the last offset must be the number of values, " + entries);
        }
    }

    private static void requireIndexes(String axis, int dimension, int[] indexes, int entries) {
        String name = axis + "Indexes";
        requireLength(name, indexes.length, "values", entries);
        for (int i = 0; i < entries; i++) {
            if (indexes[i] < 0 || indexes[i] >= dimension) {
                throw new IllegalArgumentException(name + "[" + i + "] is " + indexes[i] + ", but the matrix has "
                        + dimension + " " + axis + "s, counted from 0");
            }
        }
    }
}
