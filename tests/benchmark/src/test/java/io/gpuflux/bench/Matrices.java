package io.gpuflux.bench;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.IntBinaryOperator;
import java.util.function.IntUnaryOperator;
import java.util.function.Supplier;
import java.util.regex.Pattern;

/** Real matrices, where the data folder has them, and made-up ones of the shapes that trouble other libraries. */
final class Matrices {
    /** Those whose geometric mean has a target. */
    static final List<String> HEADLINE = List.of("bcsstk33", "luxembourg", "rajat01", "bayer10");

    private static final List<String> OTHERS = List.of("ca-GrQc", "adder_dcop_05");

    private static final Pattern SPACES = Pattern.compile("\\s+");

    private Matrices() {}

    static Map<String, Supplier<Csr>> all() {
        Map<String, Supplier<Csr>> all = new LinkedHashMap<>();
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

    /** The one for workloads that need just one. */
    static Supplier<Csr> typical() {
        return all().get(typicalName());
    }

    static String typicalName() {
        return all().containsKey("bcsstk33") ? "bcsstk33" : "power-law";
    }

    static Csr tiny() {
        return made(16, 16, row -> 4, (row, entry) -> (row + 5 * entry) % 16);
    }

    private static Csr powerLaw() {
        int size = 100_000;
        Random random = new Random(1);
        return made(
                size,
                size,
                row -> (int) Math.min(size / 2.0, 2 / Math.pow(1 - random.nextDouble(), 0.9)),
                (row, entry) -> random.nextInt(size));
    }

    private static Csr made(int rows, int columns, IntUnaryOperator length, IntBinaryOperator column) {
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
        return new Csr(
                rows,
                columns,
                offsets,
                indexes,
                new Random(2).doubles(indexes.length).toArray());
    }

    /** Reads the forms of Matrix Market that these files have: coordinates, real or pattern, general or symmetric. */
    private static Csr read(Path file) {
        List<String> lines;
        try {
            lines = Files.readAllLines(file);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        boolean symmetric = lines.get(0).strip().endsWith(" symmetric");
        List<String[]> rows = lines.stream()
                .filter(line -> !line.startsWith("%") && !line.isBlank())
                .map(line -> SPACES.split(line.strip()))
                .toList();
        List<Csr.Entry> entries = new ArrayList<>();
        for (String[] fields : rows.subList(1, rows.size())) {
            int row = Integer.parseInt(fields[0]) - 1;
            int column = Integer.parseInt(fields[1]) - 1;
            double value = fields.length > 2 ? Double.parseDouble(fields[2]) : 1;
            entries.add(new Csr.Entry(row, column, value));
            if (symmetric && row != column) {
                entries.add(new Csr.Entry(column, row, value));
            }
        }
        return Csr.of(Integer.parseInt(rows.get(0)[0]), Integer.parseInt(rows.get(0)[1]), entries);
    }
}
