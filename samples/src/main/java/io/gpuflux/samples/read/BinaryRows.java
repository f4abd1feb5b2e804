package io.gpuflux.samples.read;

import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.jspecify.annotations.Nullable;

/** Reads raw little-endian doubles. */
final class BinaryRows implements Rows {
    private static final int TEXT_PROBE = 64;

    private final InputStream input;
    private final String key;
    private final Tally tally;
    private final ByteBuffer buffer =
            ByteBuffer.allocate(16_384).order(ByteOrder.LITTLE_ENDIAN).limit(0);

    BinaryRows(InputStream input, String key, Tally tally) throws IOException {
        if (key.length() > TextRows.LONGEST_KEY) {
            throw new BadInput(1, "the key is longer than " + TextRows.LONGEST_KEY + " characters");
        }
        this.input = new BufferedInputStream(input);
        this.key = Cells.trim(key);
        this.tally = tally;
        if (startsAsText(this.input)) {
            throw new BadInput(1, "this is text, not raw doubles; send it as text/csv or application/x-ndjson");
        }
    }

    /** Any eight bytes are a double, so text that is sent under the wrong type would be counted as nonsense. */
    private static boolean startsAsText(InputStream input) throws IOException {
        input.mark(TEXT_PROBE);
        int length = 0;
        int next = input.read();
        while (((next >= ' ' && next <= '~') || next == '\t' || next == '\r' || next == '\n')
                && ++length < TEXT_PROBE) {
            next = input.read();
        }
        input.reset();
        return length == TEXT_PROBE || (next < 0 && length > 2 * Double.BYTES);
    }

    @Override
    public @Nullable Row next() throws IOException {
        while (buffer.remaining() < Double.BYTES) {
            buffer.compact();
            int count = input.read(buffer.array(), buffer.position(), buffer.remaining());
            if (count < 0) {
                int left = buffer.position();
                buffer.limit(0);
                if (left > 0) {
                    tally.refuse(new BadInput(tally.taken() + 1, "the last double has " + left + " of its 8 bytes"));
                }
                return null;
            }
            buffer.position(buffer.position() + count).flip();
        }
        return tally.take(new Row(key, Row.NO_TIME, buffer.getDouble()));
    }
}
