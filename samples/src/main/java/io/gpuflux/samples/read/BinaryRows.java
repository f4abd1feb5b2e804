package io.gpuflux.samples.read;

import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import org.apache.commons.io.EndianUtils;
import org.jspecify.annotations.Nullable;

/** Reads raw little-endian doubles. */
final class BinaryRows implements Rows {
    private static final int TEXT_PROBE = 64;

    private final InputStream input;
    private final String key;
    private final Tally tally;
    private final byte[] bytes = new byte[Double.BYTES];

    BinaryRows(InputStream input, String key, Tally tally) throws IOException {
        this.input = new BufferedInputStream(input);
        this.key = Cells.trim(Row.requireShort(key, 1));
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
        int count = input.readNBytes(bytes, 0, Double.BYTES);
        if (count == Double.BYTES) {
            return tally.take(new Row(key, Row.NO_TIME, EndianUtils.readSwappedDouble(bytes, 0)), "");
        } else if (count > 0) {
            tally.refuse(new BadInput(tally.taken() + 1, "the last double has " + count + " of its 8 bytes"));
        }
        return null;
    }
}
