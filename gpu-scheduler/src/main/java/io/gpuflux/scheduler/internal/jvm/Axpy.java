package io.gpuflux.scheduler.internal.jvm;

import io.gpuflux.scheduler.internal.expr.Element;
import io.gpuflux.scheduler.internal.jvm.codegen.AxpyWriter;
import io.gpuflux.scheduler.internal.plan.Csr;

/** Sums a matrix's rows for up to a block of transposed vectors, in the order of the entries. Any thread may use it. */
final class Axpy {
    private static final double[] DOUBLE_ZEROS = new double[Block.MOST_ROWS];
    private static final float[] FLOAT_ZEROS = new float[Block.MOST_ROWS];

    private final Csr matrix;
    private final Element element;
    private final Object entries;
    private final AxpyWriter.Loops loops;

    Axpy(Csr matrix, Element element) {
        this.matrix = matrix;
        this.element = element;
        entries = Products.entries(matrix, element);
        loops = AxpyWriter.loops(element);
    }

    /** Sets so many sums to one row's, given an array of the vectors' values for each column. */
    void sum(int row, Object[] columns, Object sums, int count) {
        int first = matrix.rowOffsets()[row];
        int end = matrix.rowOffsets()[row + 1];
        int rest = end - (end - first) % AxpyWriter.FUSED;
        element.copy(element == Element.DOUBLE ? DOUBLE_ZEROS : FLOAT_ZEROS, 0, sums, 0, count);
        loops.fused().run(matrix.columnIndexes(), entries, first, rest, columns, sums, count);
        loops.single().run(matrix.columnIndexes(), entries, rest, end, columns, sums, count);
    }
}
