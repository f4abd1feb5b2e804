package io.gpuflux.internal.sparse;

import io.gpuflux.scheduler.internal.plan.Csr;
import java.util.Arrays;

/** Builds compressed rows from checked entries. Every sort is stable, so duplicates add up in the order given. */
final class CsrAssembler {
    private CsrAssembler() {}

    /** Copies the first {@code size} triplets, with a counting sort by row. */
    static Csr ofTriplets(int rows, int columns, int[] rowIndexes, int[] columnIndexes, double[] values, int size) {
        int[] offsets = new int[rows + 1];
        for (int i = 0; i < size; i++) {
            offsets[rowIndexes[i]]++;
        }
        for (int row = 0; row < rows; row++) {
            offsets[row + 1] += offsets[row];
        }
        // Filling each row from its end moves its offset back to its start.
        int[] sortedColumns = new int[size];
        double[] sortedValues = new double[size];
        for (int i = size - 1; i >= 0; i--) {
            int place = --offsets[rowIndexes[i]];
            sortedColumns[place] = columnIndexes[i];
            sortedValues[place] = values[i];
        }
        return ofRows(columns, offsets, sortedColumns, sortedValues);
    }

    /** Sorts each compressed row by column and merges its duplicates, in place. The result keeps the arrays. */
    static Csr ofRows(int columns, int[] offsets, int[] indexes, double[] values) {
        int size = 0;
        int start = 0;
        for (int row = 1; row < offsets.length; row++) {
            int end = offsets[row];
            if (!ascends(indexes, start, end)) {
                sort(indexes, values, start, end);
            }
            for (int i = start; i < end; i++) {
                if (i > start && indexes[i] == indexes[size - 1]) {
                    values[size - 1] += values[i];
                } else {
                    indexes[size] = indexes[i];
                    values[size++] = values[i];
                }
            }
            offsets[row] = size;
            start = end;
        }
        return size == values.length
                ? new Csr(columns, offsets, indexes, values)
                : new Csr(columns, offsets, Arrays.copyOf(indexes, size), Arrays.copyOf(values, size));
    }

    private static boolean ascends(int[] indexes, int start, int end) {
        for (int i = start + 1; i < end; i++) {
            if (indexes[i] < indexes[i - 1]) {
                return false;
            }
        }
        return true;
    }

    private static void sort(int[] indexes, double[] values, int start, int end) {
        long[] columnThenPlace = new long[end - start];
        Arrays.setAll(columnThenPlace, i -> (long) indexes[start + i] << Integer.SIZE | i);
        Arrays.sort(columnThenPlace);
        double[] unsorted = Arrays.copyOfRange(values, start, end);
        for (int i = 0; i < unsorted.length; i++) {
            indexes[start + i] = (int) (columnThenPlace[i] >>> Integer.SIZE);
            values[start + i] = unsorted[(int) columnThenPlace[i]];
        }
    }
}
