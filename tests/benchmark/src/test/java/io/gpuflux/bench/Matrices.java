package io.gpuflux.bench;

import io.gpuflux.sparse.MatrixMarket;
import io.gpuflux.sparse.SparseMatrix;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.IntBinaryOperator;
import java.util.function.IntUnaryOperator;
import java.util.function.Supplier;

/** Real matrices, where the data folder has them, and made-up ones of the shapes that trouble other libraries. */
final class Matrices {
    /** Those whose geometric mean has a target. */
    static final List<String> HEADLINE = List.of("bcsstk33", "luxembourg", "rajat01", "bayer10");

    private static final List<String> OTHERS = List.of("ca-GrQc", "adder_dcop_05");

    private Matrices() {}

    static Map<String, Supplier<SparseMatrix>> all() {
        Map<String, Supplier<SparseMatrix>> all = new LinkedHashMap<>();
        for (List<String> names : List.of(HEADLINE, OTHERS)) {
            for (String name : names) {
                Path file = Path.of(System.getProperty("gpuflux.data", "data"), "matrices", name + ".mtx");
                if (Files.exists(file)) {
                    all.put(name, () -> read(file));
                }
            }
        }
        all.put("one-per-row", () -> made(1_638_400, 13_107_200, row -> 1, (row, entry) -> 8 * row + row % 8));
        all.put("power-law", Matrices::powerLaw);
        all.put(
                "10-million",
                () -> made(400_000, 400_000, row -> 25, (row, entry) -> (row + entry * entry * 7) % 400_000));
        return all;
    }

    static SparseMatrix tiny() {
        return made(16, 16, row -> 4, (row, entry) -> (row + 5 * entry) % 16);
    }

    private static SparseMatrix powerLaw() {
        int size = 100_000;
        Random random = new Random(1);
        return made(
                size,
                size,
                row -> (int) Math.min(size / 2.0, 2 / Math.pow(1 - random.nextDouble(), 0.9)),
                (row, entry) -> random.nextInt(size));
    }

    private static SparseMatrix made(int rows, int columns, IntUnaryOperator length, IntBinaryOperator column) {
        int[] offsets = new int[rows + 1];
        for (int row = 0; row < rows; row++) {
            offsets[row + 1] = offsets[row] + length.applyAsInt(row);
        }
        int[] indexes = new int[offsets[rows]];
        for (int row = 0; row < rows; row++) {
            for (int entry = offsets[row]; entry < offsets[row + 1]; entry++) {
                indexes[entry] = column.applyAsInt(row, entry - offsets[row]);
            }
        }
        return SparseMatrix.csr(
                rows,
                columns,
                offsets,
                indexes,
                new Random(2).doubles(indexes.length).toArray());
    }

    private static SparseMatrix read(Path file) {
        try {
            return MatrixMarket.read(file);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
