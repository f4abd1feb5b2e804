package io.gpuflux.samples.read;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.nio.charset.Charset;
import java.util.ArrayDeque;
import java.util.Deque;
import org.apache.commons.io.ByteOrderMark;
import org.apache.commons.io.input.BOMInputStream;
import org.jspecify.annotations.Nullable;

/** Numbered lines of bounded length. A line is returned as soon as its end has come, so a slow stream stays live. */
final class Lines {
    /** Windows' Performance Monitor writes some 70 characters of header for each of thousands of counters. */
    static final int LONGEST = 4_000_000;

    private final BufferedReader text;
    private final Tally tally;
    private final Deque<Line> unread = new ArrayDeque<>();
    private long number;
    private int fetched;
    private boolean cut;

    record Line(long number, String text) {}

    Lines(InputStream input, Charset encoding, Tally tally) throws IOException {
        this.tally = tally;
        BOMInputStream bytes = BOMInputStream.builder()
                .setInputStream(Gzip.unzipped(input))
                .setByteOrderMarks(ByteOrderMark.UTF_8, ByteOrderMark.UTF_16LE, ByteOrderMark.UTF_16BE)
                .get();
        Charset charset = bytes.hasBOM() ? Charset.forName(bytes.getBOMCharsetName()) : encoding;
        // readLine would fill the heap with a line that never ends, so past the limit it is shown the end of the text.
        text = new BufferedReader(new InputStreamReader(bytes, charset) {
            @Override
            public int read(char[] target, int offset, int length) throws IOException {
                cut = fetched > LONGEST + 1;
                int count = cut ? -1 : super.read(target, offset, length);
                fetched += count;
                return count;
            }
        });
    }

    /** Says whether text is a comment, or the code fence that comes with text copied from a page. */
    static boolean isComment(String text) {
        return text.equals("#") || text.startsWith("# ") || text.startsWith("//") || text.startsWith("```");
    }

    /** Returns the next line, or null at the end. One that is too long is refused, and comes out empty. */
    @Nullable
    Line next() throws IOException {
        if (!unread.isEmpty()) {
            return unread.pop();
        }
        String line = readLine();
        number++;
        if (line != null && line.length() > LONGEST) {
            tally.refuse(new BadInput(number, "the line is longer than " + LONGEST + " characters"));
            while (cut) {
                readLine();
            }
            line = "";
        }
        return line == null ? null : new Line(number, line);
    }

    /** Makes a line the next one again. A reader's mark would set aside memory for the longest lines, in every post. */
    void unread(Line line) {
        unread.push(line);
    }

    private @Nullable String readLine() throws IOException {
        fetched = 0;
        return text.readLine();
    }
}
