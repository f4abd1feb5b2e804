package io.gpuflux.internal.sparse;

import io.gpuflux.scheduler.internal.plan.Csr;
import io.gpuflux.sparse.SparseMatrix;

/** The only implementation of {@link SparseMatrix}. It gives the operators access to the compressed rows. */
public record CsrMatrix(Csr csr) implements SparseMatrix {
    @Override
    public int rows() {
        return csr.rows();
    }

    @Override
    public int columns() {
        return csr.columns();
    }

    @Override
    public int entries() {
        return csr.entries();
    }

    @Override
    public SparseMatrix transpose() {
        return new CsrMatrix(MatrixFormats.csc(columns(), rows(), csr.rowOffsets(), csr.columnIndexes(), csr.values()));
    }

    @Override
    public String toString() {
        return "SparseMatrix(" + csr + ")";
    }
}
