package io.gpuflux.sparse;

import io.gpuflux.internal.sparse.CsrMatrix;
import io.gpuflux.internal.sparse.MarketReader;
import java.io.IOException;
import java.nio.file.Path;

/** Reads matrices in the Matrix Market exchange format. */
public final class MatrixMarket {
    private MatrixMarket() {}

    /**
     * Reads a file, which may be gzipped whatever its name.
     *
     * <p>It takes the coordinate and array formats; real, integer and pattern fields; and general, symmetric and
     * skew-symmetric matrices. A pattern's entries are 1. In a coordinate file duplicates add up and zeros are kept; in
     * an array file zeros are left out. Memory follows the rows and the entries that are really there.
     *
     * @throws IOException if the file cannot be read, is malformed or complex, has symmetry and lists both entries of a
     *     pair, does not fit in the heap, has a line of data longer than 4,096 characters, or has a dimension above
     *     {@link SparseMatrix#MAX_DIMENSION}. Its message is one line, with the file, the line where there is one, and
     *     the cause
     */
    public static SparseMatrix read(Path file) throws IOException {
        return new CsrMatrix(MarketReader.read(file, false));
    }

    /**
     * Reads a file as {@link #read} does, into the form that {@link SparseMatrix#complexCoo} makes. It also takes the
     * complex field and Hermitian matrices. A real file's entries have no imaginary part, and so take two entries each.
     *
     * @throws IOException as {@link #read} does, with half its limit on dimensions, or if a Hermitian matrix has an
     *     imaginary part on its diagonal
     */
    public static SparseMatrix readComplex(Path file) throws IOException {
        return new CsrMatrix(MarketReader.read(file, true));
    }
}
