package io.gpuflux.conformance.spmv;

import io.gpuflux.sparse.SparseMatrix;
import java.util.List;
import java.util.Random;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A matrix with a plain loop for its product. Entries and vectors are small whole numbers, so every sum is exact. */
record Triplets(SparseMatrix matrix, int[] rowIndexes, int[] columnIndexes, double[] values) {
    static Triplets of(int rows, int columns, IntUnaryOperator rowLength, Random random) {
        int[] rowIndexes = IntStream.range(0, rows)
                .flatMap(row -> IntStream.generate(() -> row).limit(columns == 0 ? 0 : rowLength.applyAsInt(row)))
                .toArray();
        int[] columnIndexes =
                random.ints(rowIndexes.length, 0, Math.max(1, columns)).toArray();
        double[] values = random.ints(rowIndexes.length, -3, 4).asDoubleStream().toArray();
        return new Triplets(
                SparseMatrix.coo(rows, columns, rowIndexes, columnIndexes, values), rowIndexes, columnIndexes, values);
    }

    /** Returns a matrix whose rows follow a power law: many empty, and a few long. */
    static Triplets skewed(int rows, int columns, Random random) {
        return of(rows, columns, row -> (int) Math.min(2.0 * columns, 1 / random.nextDouble() - 1), random);
    }

    List<double[]> vectors(int count, Random random) {
        return Stream.generate(() ->
                        random.ints(matrix.columns(), -4, 5).asDoubleStream().toArray())
                .limit(count)
                .toList();
    }

    double[] times(double[] x) {
        double[] y = new double[matrix.rows()];
        for (int i = 0; i < values.length; i++) {
            y[rowIndexes[i]] += values[i] * x[columnIndexes[i]];
        }
        return y;
    }

    List<double[]> times(List<double[]> vectors) {
        return vectors.stream().map(this::times).toList();
    }
}
