package io.gpuflux.internal.sparse;

import io.gpuflux.internal.sparse.MarketBanner.Symmetry;
import io.gpuflux.scheduler.internal.plan.Csr;
import io.gpuflux.sparse.SparseMatrix;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.PushbackInputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.zip.GZIPInputStream;
import java.util.zip.ZipException;

/** Reads the sizes and entries of a Matrix Market file. */
public final class MarketReader {
    private static final byte[] GZIP_MAGIC = {0x1F, (byte) 0x8B};

    private final MarketLines lines;
    private final MarketBanner banner;
    private final int rows;
    private final int columns;
    private final long promised;
    private final Triplets triplets;
    private long read;

    private MarketReader(MarketLines lines) throws IOException {
        this.lines = lines;
        banner = MarketBanner.read(lines);
        if (!lines.nextData()) {
            throw lines.error("the file ends before the line of sizes");
        }
        requireWords(banner.coordinate() ? 3 : 2, banner.coordinate() ? "rows, columns, entries" : "rows, columns");
        rows = integer(0, "the number of rows", 0, SparseMatrix.MAX_DIMENSION);
        columns = integer(1, "the number of columns", 0, SparseMatrix.MAX_DIMENSION);
        if (banner.symmetry() != Symmetry.GENERAL && rows != columns) {
            throw lines.error("a matrix with symmetry must be square, but this one is " + rows + " x " + columns);
        }
        promised = banner.coordinate()
                ? integer(2, "the number of entries", 0, Triplets.MAX_ENTRIES)
                : switch (banner.symmetry()) {
                    case GENERAL -> (long) rows * columns;
                    case SYMMETRIC -> rows * (rows + 1L) / 2;
                    case SKEW -> rows * (rows - 1L) / 2;
                };
        triplets = new Triplets(rows, columns);
    }

    public static Csr read(Path file) throws IOException {
        try (InputStream content = open(file)) {
            MarketLines lines = new MarketLines(file, new InputStreamReader(content, StandardCharsets.UTF_8));
            try {
                return new MarketReader(lines).entries();
            } catch (OutOfMemoryError e) {
                // Only the reader's own large arrays were being allocated, and they are garbage by now.
                throw lines.error("the matrix does not fit in the Java heap; raise -Xmx");
            }
        }
    }

    /** Returns why reading failed, without the file's name. */
    static String describe(IOException failure) {
        if (failure instanceof NoSuchFileException) {
            return "no such file";
        } else if (failure instanceof AccessDeniedException) {
            return "permission denied";
        } else if (failure instanceof EOFException) {
            return "the gzip data is cut short";
        } else if (failure instanceof ZipException) {
            return "the gzip data is damaged (" + failure.getMessage() + ")";
        }
        return "cannot be read ("
                + (failure instanceof FileSystemException named ? named.getReason() : failure.getMessage()) + ")";
    }

    private static InputStream open(Path file) throws IOException {
        try {
            PushbackInputStream bytes = new PushbackInputStream(Files.newInputStream(file), GZIP_MAGIC.length);
            try {
                byte[] start = bytes.readNBytes(GZIP_MAGIC.length);
                bytes.unread(start);
                return Arrays.equals(start, GZIP_MAGIC) ? new GZIPInputStream(bytes, 1 << 16) : bytes;
            } catch (IOException e) {
                bytes.close();
                throw e;
            }
        } catch (IOException e) {
            throw new IOException(file + ": " + describe(e), e);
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
        while (read < promised) {
            nextEntry(banner.pattern() ? 2 : 3, banner.pattern() ? "row, column" : "row, column, value");
            int row = integer(0, "the row", 1, rows) - 1;
            int column = integer(1, "the column", 1, columns) - 1;
            add(row, column, banner.pattern() ? 1 : number(2, "the value"));
        }
    }

    /** Values come column by column. A symmetric matrix lists its lower triangle, and a skew one omits the diagonal. */
    private void array() throws IOException {
        for (int column = 0; read < promised; column++) {
            int firstRow = switch (banner.symmetry()) {
                case GENERAL -> 0;
                case SYMMETRIC -> column;
                case SKEW -> column + 1;
            };
            for (int row = firstRow; row < rows; row++) {
                nextEntry(1, "value");
                double value = number(0, "the value");
                if (value != 0) {
                    add(row, column, value);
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

    private void add(int row, int column, double value) throws IOException {
        boolean skew = banner.symmetry() == Symmetry.SKEW;
        if (skew && row == column && value != 0) {
            throw lines.error("a skew-symmetric matrix has only zeros on its diagonal");
        }
        try {
            triplets.add(row, column, value);
            if (banner.symmetry() != Symmetry.GENERAL && row != column) {
                triplets.add(/* row= */ column, /* column= */ row, skew ? -value : value);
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
