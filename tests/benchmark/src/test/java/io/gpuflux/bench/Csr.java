package io.gpuflux.bench;

import io.gpuflux.sparse.SparseMatrix;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** A matrix in compressed sparse rows, as the peers take it. gpuflux's own type does not show its arrays. */
record Csr(int rows, int columns, int[] offsets, int[] indexes, double[] values) {
    record Entry(int row, int column, double value) {}

    static Csr of(int rows, int columns, List<Entry> entries) {
        List<Entry> sorted = new ArrayList<>(entries);
        sorted.sort(Comparator.comparingInt(Entry::row).thenComparingInt(Entry::column));
        int[] offsets = new int[rows + 1];
        sorted.forEach(entry -> offsets[entry.row + 1]++);
        for (int row = 0; row < rows; row++) {
            offsets[row + 1] += offsets[row];
        }
        return new Csr(
                rows,
                columns,
                offsets,
                sorted.stream().mapToInt(Entry::column).toArray(),
                sorted.stream().mapToDouble(Entry::value).toArray());
    }

    int entries() {
        return values.length;
    }

    SparseMatrix forGpuflux() {
        return SparseMatrix.csr(rows, columns, offsets, indexes, values);
    }

    Csr transpose() {
        List<Entry> entries = new ArrayList<>();
        for (int row = 0; row < rows; row++) {
            for (int entry = offsets[row]; entry < offsets[row + 1]; entry++) {
                entries.add(new Entry(indexes[entry], row, values[entry]));
            }
        }
        return of(columns, rows, entries);
    }

    double[] multiply(double[] x) {
        double[] y = new double[rows];
        for (int row = 0; row < y.length; row++) {
            double sum = 0;
            for (int entry = offsets[row], end = offsets[row + 1]; entry < end; entry++) {
                sum += values[entry] * x[indexes[entry]];
            }
            y[row] = sum;
        }
        return y;
    }
}
