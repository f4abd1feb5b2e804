package io.gpuflux.sparse;

import io.gpuflux.internal.sparse.CsrMatrix;
import io.gpuflux.internal.sparse.MatrixFormats;

/**
 * An immutable sparse matrix, for {@code spmv} over doubles or floats.
 *
 * <p>Every factory checks and copies its arrays, and throws an {@link IllegalArgumentException} that names the bad
 * index. Indexes start at 0. Entries may come in any order; those at one place add up, as doubles, in the order given.
 * Stored zeros are kept. Either dimension may be 0, and neither may exceed {@link #MAX_DIMENSION}.
 *
 * <p>Devices keep their copy of a matrix by its identity, so make it once and share it.
 */
public sealed interface SparseMatrix permits CsrMatrix {
    /** The most rows, and the most columns, that a matrix may have: 2<sup>27</sup>. */
    int MAX_DIMENSION = 1 << 27;

    /**
     * Makes a matrix from compressed sparse rows. Row r has the entries from {@code rowOffsets[r]} up to
     * {@code rowOffsets[r + 1]}, so there are {@code rows + 1} offsets, from 0 to the number of values.
     */
    static SparseMatrix csr(int rows, int columns, int[] rowOffsets, int[] columnIndexes, double[] values) {
        return new CsrMatrix(MatrixFormats.csr(rows, columns, rowOffsets, columnIndexes, values));
    }

    /** As {@link #csr(int, int, int[], int[], double[])}, with float values. */
    static SparseMatrix csr(int rows, int columns, int[] rowOffsets, int[] columnIndexes, float[] values) {
        return csr(rows, columns, rowOffsets, columnIndexes, MatrixFormats.widen(values));
    }

    /**
     * Makes a matrix from compressed sparse columns. Column c has the entries from {@code columnOffsets[c]} up to
     * {@code columnOffsets[c + 1]}, so there are {@code columns + 1} offsets, from 0 to the number of values.
     */
    static SparseMatrix csc(int rows, int columns, int[] columnOffsets, int[] rowIndexes, double[] values) {
        return new CsrMatrix(MatrixFormats.csc(rows, columns, columnOffsets, rowIndexes, values));
    }

    /** As {@link #csc(int, int, int[], int[], double[])}, with float values. */
    static SparseMatrix csc(int rows, int columns, int[] columnOffsets, int[] rowIndexes, float[] values) {
        return csc(rows, columns, columnOffsets, rowIndexes, MatrixFormats.widen(values));
    }

    /** Makes a matrix from triplets: {@code values[i]} stands at {@code (rowIndexes[i], columnIndexes[i])}. */
    static SparseMatrix coo(int rows, int columns, int[] rowIndexes, int[] columnIndexes, double[] values) {
        return new CsrMatrix(MatrixFormats.coo(rows, columns, rowIndexes, columnIndexes, values));
    }

    /** As {@link #coo(int, int, int[], int[], double[])}, with float values. */
    static SparseMatrix coo(int rows, int columns, int[] rowIndexes, int[] columnIndexes, float[] values) {
        return coo(rows, columns, rowIndexes, columnIndexes, MatrixFormats.widen(values));
    }

    /**
     * Makes a complex matrix from triplets. It acts on vectors of interleaved real and imaginary parts, so the result is
     * a real matrix of {@code 2 * rows} by {@code 2 * columns}, with four entries for each complex one. Its
     * {@link #transpose} is the conjugate transpose.
     */
    static SparseMatrix complexCoo(
            int rows, int columns, int[] rowIndexes, int[] columnIndexes, double[] real, double[] imaginary) {
        return new CsrMatrix(MatrixFormats.complexCoo(rows, columns, rowIndexes, columnIndexes, real, imaginary));
    }

    /** Makes a matrix of the non-zero values in rows of equal length. With no rows it is 0 x 0. */
    static SparseMatrix dense(double[][] rows) {
        return new CsrMatrix(MatrixFormats.dense(rows.length, row -> rows[row]));
    }

    /** As {@link #dense(double[][])}, with float values. */
    static SparseMatrix dense(float[][] rows) {
        return new CsrMatrix(MatrixFormats.dense(rows.length, row -> MatrixFormats.widen(rows[row])));
    }

    /** Returns the number of rows, which is the length of a product. */
    int rows();

    /** Returns the number of columns, which is the length that a vector must have. */
    int columns();

    /** Returns the number of entries, with duplicates merged and stored zeros kept. */
    int entries();

    /** Returns the transpose. It is a new copy of the entries, so keep it if you need it again. */
    SparseMatrix transpose();
}
