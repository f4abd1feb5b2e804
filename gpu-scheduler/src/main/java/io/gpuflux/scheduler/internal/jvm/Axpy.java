package io.gpuflux.scheduler.internal.jvm;

import io.gpuflux.scheduler.internal.expr.Element;
import io.gpuflux.scheduler.internal.jvm.codegen.AxpyWriter;
import io.gpuflux.scheduler.internal.plan.Csr;
import java.util.Arrays;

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

    /** Sets the first arrays of sums to those of some rows, given an array of so many vectors' values for each column. */
    void sum(int firstRow, int rows, Object[] columns, Object[] sums, int count) {
        int[] offsets = matrix.rowOffsets();
        int[] indexes = matrix.columnIndexes();
        for (int at = 0; at < rows; ) {
            int row = firstRow + at;
            int from = offsets[row];
            int length = offsets[row + 1] - from;
            boolean pairs = at + 1 < rows
                    && Arrays.equals(indexes, from, from + length, indexes, from + length, offsets[row + 2]);
            AxpyWriter.Tile tile = pairs ? loops.pair() : loops.fused();
            for (int next = at; next < at + tile.rows(); next++) {
                element.copy(element == Element.DOUBLE ? DOUBLE_ZEROS : FLOAT_ZEROS, 0, sums[next], 0, count);
            }
            int tiled = length - length % tile.terms();
            tile.loop().run(indexes, entries, from, from + tiled, length, columns, sums, at, count);
            for (int end = at + tile.rows(); at < end; at++, from += length) {
                loops.single()
                        .loop()
                        .run(indexes, entries, from + tiled, from + length, length, columns, sums, at, count);
            }
        }
    }
}
