package io.gpuflux.samples.read;

import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Reader;
import java.nio.charset.Charset;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import org.apache.commons.io.ByteOrderMark;
import org.apache.commons.io.input.BOMInputStream;
import org.jspecify.annotations.Nullable;

/** Numbered lines of bounded length. A line is returned as soon as its end has come, so a slow stream stays live. */
final class Lines {
    static final int LONGEST = 65_536;

    private final Reader text;
    private final Tally tally;
    private final char[] buffer = new char[16_384];
    private final StringBuilder line = new StringBuilder();
    private final TreeMap<Long, String> kept = new TreeMap<>();
    private boolean keeping;
    private int position;
    private int limit;
    private long number;
    private boolean afterReturn;

    private Lines(Reader text, Tally tally) {
        this.text = text;
        this.tally = tally;
    }

    static Lines of(InputStream input, Charset encoding, Tally tally) throws IOException {
        BOMInputStream bytes = BOMInputStream.builder()
                .setInputStream(Gzip.unzipped(input))
                .setByteOrderMarks(ByteOrderMark.UTF_8, ByteOrderMark.UTF_16LE, ByteOrderMark.UTF_16BE)
                .get();
        Charset charset = bytes.hasBOM() ? Charset.forName(bytes.getBOMCharsetName()) : encoding;
        return new Lines(new InputStreamReader(bytes, charset), tally);
    }

    /** Returns the number of the line last returned. */
    long number() {
        return number;
    }

    /** Keeps the lines that follow, until {@link #rewindTo}. Blank ones take no memory. */
    void mark() {
        keeping = true;
    }

    /** Goes back, so that the lines after this one come again. */
    void rewindTo(long lineNumber) {
        keeping = false;
        kept.headMap(lineNumber, true).clear();
        number = lineNumber;
    }

    /** Returns the next line, or null at the end. One that is too long is refused, and comes out empty. */
    @Nullable
    String next() throws IOException {
        if (!keeping && !kept.isEmpty()) {
            String again = kept.remove(++number);
            return again == null ? "" : again;
        }
        String next = readLine();
        if (keeping && next != null && !next.isBlank()) {
            kept.put(number, next);
        }
        return next;
    }

    private @Nullable String readLine() throws IOException {
        line.setLength(0);
        boolean tooLong = false;
        while (position < limit || fill()) {
            if (afterReturn && buffer[position] == '\n') {
                position++;
            }
            afterReturn = false;
            int start = position;
            while (position < limit && buffer[position] != '\n' && buffer[position] != '\r') {
                position++;
            }
            if (!tooLong && line.append(buffer, start, position - start).length() > LONGEST) {
                tooLong = true;
                line.setLength(0);
                tally.refuse(new BadInput(number + 1, "the line is longer than " + LONGEST + " characters"));
            }
            if (position < limit) {
                afterReturn = buffer[position++] == '\r';
                number++;
                return line.toString();
            }
        }
        if (line.isEmpty()) {
            return null;
        }
        number++;
        return line.toString();
    }

    /** Says whether text is a comment, or the code fence that comes with text copied from a page. */
    static boolean isRemark(String text) {
        return text.equals("#") || text.startsWith("# ") || text.startsWith("//") || text.startsWith("```");
    }

    @Nullable
    String nextWithText() throws IOException {
        String next = next();
        while (next != null && next.isBlank()) {
            next = next();
        }
        return next;
    }

    /** Returns the remaining lines as text, each through a filter, for a parser that splits records itself. */
    Reader rest(UnaryOperator<String> filter) {
        return new Reader() {
            private String current = "";
            private int sent;

            @Override
            public int read(char[] target, int offset, int length) throws IOException {
                if (sent == current.length()) {
                    String next = next();
                    if (next == null) {
                        return -1;
                    }
                    current = filter.apply(next) + '\n';
                    sent = 0;
                }
                int count = Math.min(length, current.length() - sent);
                current.getChars(sent, sent + count, target, offset);
                sent += count;
                return count;
            }

            @Override
            public void close() {}
        };
    }

    private boolean fill() throws IOException {
        position = 0;
        limit = Math.max(0, text.read(buffer));
        return limit > 0;
    }
}
