package io.gpuflux.sparse;

import io.gpuflux.internal.sparse.CsrMatrix;
import io.gpuflux.scheduler.internal.plan.Csr;

/** Plain views of a matrix. */
final class Matrices {
    private Matrices() {}

    static Csr csr(SparseMatrix matrix) {
        return ((CsrMatrix) matrix).csr();
    }

    static double[][] dense(SparseMatrix matrix) {
        Csr csr = csr(matrix);
        double[][] dense = new double[csr.rows()][csr.columns()];
        for (int row = 0; row < dense.length; row++) {
            for (int i = csr.rowOffsets()[row]; i < csr.rowOffsets()[row + 1]; i++) {
                dense[row][csr.columnIndexes()[i]] = csr.values()[i];
            }
        }
        return dense;
    }

    static double[] multiply(SparseMatrix matrix, double... x) {
        Csr csr = csr(matrix);
        double[] y = new double[csr.rows()];
        for (int row = 0; row < y.length; row++) {
            for (int i = csr.rowOffsets()[row]; i < csr.rowOffsets()[row + 1]; i++) {
                y[row] += csr.values()[i] * x[csr.columnIndexes()[i]];
            }
        }
        return y;
    }
}
