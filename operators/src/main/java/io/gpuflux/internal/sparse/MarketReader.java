package io.gpuflux.internal.sparse;

import io.gpuflux.internal.sparse.MarketBanner.Field;
import io.gpuflux.internal.sparse.MarketBanner.Symmetry;
import io.gpuflux.scheduler.internal.plan.Csr;
import io.gpuflux.sparse.SparseMatrix;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;

/** Reads the sizes and entries of a Matrix Market file. */
public final class MarketReader {
    private final MarketLines lines;
    private final MarketBanner banner;
    private final boolean interleaved;
    private final int rows;
    private final int columns;
    private final long promised;
    private final Triplets triplets;
    private long read;

    private MarketReader(MarketLines lines, boolean interleaved) throws IOException {
        this.interleaved = interleaved;
        this.lines = lines;
        banner = MarketBanner.read(lines);
        if (banner.field() == Field.COMPLEX && !interleaved) {
            throw lines.error("complex matrices are not supported by MatrixMarket.read; use readComplex");
        }
        if (!lines.nextData()) {
            throw lines.error("the file ends before the line of sizes");
        }
        requireWords(banner.coordinate() ? 3 : 2, banner.coordinate() ? "rows, columns, entries" : "rows, columns");
        int parts = interleaved ? 2 : 1;
        rows = integer(0, "the number of rows", 0, SparseMatrix.MAX_DIMENSION / parts);
        columns = integer(1, "the number of columns", 0, SparseMatrix.MAX_DIMENSION / parts);
        if (banner.symmetry() != Symmetry.GENERAL && rows != columns) {
            throw lines.error("a matrix with symmetry must be square, but this one is " + rows + " x " + columns);
        }
        promised = banner.coordinate()
                ? integer(2, "the number of entries", 0, Triplets.MAX_ENTRIES)
                : switch (banner.symmetry()) {
                    case GENERAL -> (long) rows * columns;
                    case SYMMETRIC, HERMITIAN -> rows * (rows + 1L) / 2;
                    case SKEW -> rows * (rows - 1L) / 2;
                };
        triplets = new Triplets(parts * rows, parts * columns);
    }

    /** Reads a file. An {@code interleaved} matrix acts on complex vectors, whatever the file's field. */
    public static Csr read(Path file, boolean interleaved) throws IOException {
        try (InputStream content = MarketFiles.open(file)) {
            MarketLines lines = new MarketLines(file, new InputStreamReader(content, StandardCharsets.UTF_8));
            try {
                return new MarketReader(lines, interleaved).entries();
            } catch (OutOfMemoryError e) {
                // Only the reader's own large arrays were being allocated, and they are garbage by now.
                throw lines.error("the matrix does not fit in the Java heap; raise -Xmx");
            }
        }
    }

    private Csr entries() throws IOException {
        if (banner.coordinate()) {
            coordinates();
        } else {
            array();
        }
        if (lines.nextData()) {
            throw lines.error("there are more entries than the " + promised + " that the header promises");
        }
        return triplets.toCsr();
    }

    private void coordinates() throws IOException {
        Field field = banner.field();
        String meaning = field == Field.PATTERN ? "row, column" : "row, column, " + field.meaning;
        MirroredPairs pairs = new MirroredPairs();
        while (read < promised) {
            nextEntry(2 + field.words, meaning);
            int row = integer(0, "the row", 1, rows) - 1;
            int column = integer(1, "the column", 1, columns) - 1;
            add(row, column, real(2), imaginary(3));
            if (banner.symmetry() != Symmetry.GENERAL) {
                pairs.add(row, column, lines.line());
            }
        }
        pairs.requireNone(lines);
    }

    /** Values come column by column. A symmetric matrix lists its lower triangle, and a skew one omits the diagonal. */
    private void array() throws IOException {
        for (int column = 0; read < promised; column++) {
            int firstRow = switch (banner.symmetry()) {
                case GENERAL -> 0;
                case SYMMETRIC, HERMITIAN -> column;
                case SKEW -> column + 1;
            };
            for (int row = firstRow; row < rows; row++) {
                nextEntry(banner.field().words, banner.field().meaning);
                double real = real(0);
                double imaginary = imaginary(1);
                if (real != 0 || imaginary != 0) {
                    add(row, column, real, imaginary);
                }
            }
        }
    }

    private void nextEntry(int words, String meaning) throws IOException {
        if (!lines.nextData()) {
            throw lines.error(
                    "the file ends after " + read + " of the " + promised + " entries that the header promises");
        }
        requireWords(words, meaning);
        read++;
    }

    private double real(int word) throws IOException {
        return switch (banner.field()) {
            case PATTERN -> 1;
            case REAL -> number(word, "the value");
            case COMPLEX -> number(word, "the real part");
        };
    }

    private double imaginary(int word) throws IOException {
        return banner.field() == Field.COMPLEX ? number(word, "the imaginary part") : 0;
    }

    /** Adds a listed entry, and the one across the diagonal that a symmetry implies. */
    private void add(int row, int column, double real, double imaginary) throws IOException {
        Symmetry symmetry = banner.symmetry();
        if (row == column && symmetry == Symmetry.SKEW && (real != 0 || imaginary != 0)) {
            throw lines.error("a skew-symmetric matrix has only zeros on its diagonal");
        }
        if (row == column && symmetry == Symmetry.HERMITIAN && imaginary != 0) {
            throw lines.error("a Hermitian matrix has only real numbers on its diagonal");
        }
        store(row, column, real, imaginary);
        if (row != column && symmetry != Symmetry.GENERAL) {
            store(
                    /* row= */ column,
                    /* column= */ row,
                    symmetry == Symmetry.SKEW ? -real : real,
                    symmetry == Symmetry.SYMMETRIC ? imaginary : 0.0 - imaginary);
        }
    }

    private void store(int row, int column, double real, double imaginary) throws IOException {
        try {
            if (banner.field() == Field.COMPLEX) {
                triplets.addComplex(row, column, real, imaginary);
            } else if (interleaved) {
                triplets.addToBothParts(row, column, real);
            } else {
                triplets.add(row, column, real);
            }
        } catch (IllegalArgumentException tooMany) {
            throw lines.error("a matrix has at most " + Triplets.MAX_ENTRIES + " entries");
        }
    }

    private void requireWords(int expected, String meaning) throws IOException {
        if (lines.words() != expected) {
            throw lines.error("expected " + expected + (expected == 1 ? " number (" : " numbers (") + meaning
                    + ") between spaces, but found " + lines.words() + ", starting with " + lines.quote(0));
        }
    }

    /** Accepts 1.0 and 1e3 too, which is how programs that hold triplets in an array of doubles write indexes. */
    private int integer(int word, String meaning, int least, int greatest) throws IOException {
        double value = number(word, meaning);
        if (value != (int) value || value < least || value > greatest) {
            throw lines.error(meaning + " is " + lines.quote(word) + ", but must be a whole number from " + least
                    + " to " + greatest);
        }
        return (int) value;
    }

    private double number(int word, String meaning) throws IOException {
        try {
            return lines.number(word);
        } catch (NumberFormatException e) {
            String hint = lines.word(word).contains(",") ? "; write a decimal point, and no commas" : "";
            throw lines.error(meaning + " " + lines.quote(word) + " is not a number" + hint);
        }
    }
}
