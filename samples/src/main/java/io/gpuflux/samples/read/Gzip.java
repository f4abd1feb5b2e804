package io.gpuflux.samples.read;

import java.io.BufferedInputStream;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.zip.GZIPInputStream;

/** Tells gzip by its first bytes, as a pipe has no file name to go by. */
public final class Gzip {
    private Gzip() {}

    /**
     * Peeks, in a stream that supports marks, for the magic number, the one method and valid flags. All four bytes are
     * needed to tell gzip from raw doubles: one random double in 65,536 starts with the first two.
     */
    public static boolean isNext(InputStream input) throws IOException {
        input.mark(4);
        boolean gzip = input.read() == 0x1f && input.read() == 0x8b && input.read() == 8 && input.read() < 0x20;
        input.reset();
        return gzip;
    }

    static InputStream unzipped(InputStream input) throws IOException {
        InputStream bytes = new BufferedInputStream(input);
        if (!isNext(bytes)) {
            return bytes;
        }
        // GZIPInputStream looks for a further member only if bytes are available, which on a pipe is down to luck.
        return new GZIPInputStream(new FilterInputStream(bytes) {
            @Override
            public int available() {
                return 1;
            }
        });
    }
}
