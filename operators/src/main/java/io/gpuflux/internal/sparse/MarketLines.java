package io.gpuflux.internal.sparse;

import java.io.IOException;
import java.io.Reader;
import java.nio.file.Path;

/** The lines of a Matrix Market file, split into words in one reused buffer, and the errors that point at them. */
final class MarketLines {
    /** Four times what the format allows. Comments are skipped as they stream by, so they may be longer. */
    static final int LONGEST_LINE = 4096;

    private static final int LONGEST_QUOTE = 40;

    private final Path file;
    private final Reader reader;
    private final char[] input = new char[1 << 15];
    private final char[] text = new char[LONGEST_LINE];
    private final int[] wordStarts = new int[LONGEST_LINE + 1];
    private int position;
    private int limit;
    private boolean afterReturn;
    private long line;
    private int words;

    MarketLines(Path file, Reader reader) {
        this.file = file;
        this.reader = reader;
    }

    /** Moves to the next line that is not blank, taking a percent sign as text. Returns false at the end. */
    boolean nextText() throws IOException {
        return next(false);
    }

    /** Moves to the next line that holds more than a comment. Returns false at the end. */
    boolean nextData() throws IOException {
        return next(true);
    }

    int words() {
        return words;
    }

    String word(int index) {
        return new String(text, wordStarts[index], wordStarts[index + 1] - wordStarts[index]);
    }

    /** Returns the value of a word that is a number. */
    double number(int index) throws NumberFormatException {
        return Decimals.parse(text, wordStarts[index], wordStarts[index + 1]);
    }

    /** Returns a word in a form that is short and safe to print. */
    String quote(int index) {
        String word = word(index);
        String cut = word.length() > LONGEST_QUOTE ? word.substring(0, LONGEST_QUOTE) + "..." : word;
        return "'" + cut.replaceAll("[\\p{C}\\p{Z}]", "?") + "'";
    }

    long line() {
        return line;
    }

    IOException error(String cause) {
        return error(Math.max(line, 1), cause);
    }

    IOException error(long line, String cause) {
        return new IOException(file + ", line " + line + ": " + cause);
    }

    private boolean next(boolean comments) throws IOException {
        words = 0;
        while (words == 0 && available()) {
            if (afterReturn && input[position] == '\n') {
                afterReturn = false;
                position++;
            } else {
                line++;
                split(comments);
            }
        }
        return words > 0;
    }

    private void split(boolean comments) throws IOException {
        int length = 0;
        int size = 0;
        boolean inWord = false;
        boolean inComment = false;
        while (available()) {
            char c = input[position++];
            if (c == '\n' || c == '\r') {
                afterReturn = c == '\r';
                break;
            }
            inComment |= comments && c == '%';
            if (inComment) {
                continue;
            }
            if (++length > LONGEST_LINE) {
                throw error("the line is longer than " + LONGEST_LINE + " characters");
            }
            boolean space = isSpace(c);
            if (!space) {
                if (!inWord) {
                    wordStarts[words++] = size;
                }
                text[size++] = c;
            }
            inWord = !space;
        }
        wordStarts[words] = size;
    }

    /** Editors leave byte order marks and no-break spaces, and DOS ended a file with control-Z. */
    private static boolean isSpace(char c) {
        return c <= ' ' ? c == ' ' || c == '\t' || c == '\f' || c == 0x1A : c == 0xA0 || c == 0xFEFF;
    }

    private boolean available() throws IOException {
        if (position == limit) {
            position = 0;
            limit = fill();
        }
        return position < limit;
    }

    private int fill() throws IOException {
        try {
            return Math.max(0, reader.read(input));
        } catch (IOException e) {
            throw new IOException(error(MarketFiles.describe(e)).getMessage(), e);
        }
    }
}
