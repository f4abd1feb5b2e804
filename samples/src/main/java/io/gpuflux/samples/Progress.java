package io.gpuflux.samples;

import java.io.InputStream;
import java.io.PrintWriter;
import java.util.Locale;
import org.apache.commons.io.input.ProxyInputStream;

/** Shows on a terminal how much of a stream has been read. A quick read shows nothing. */
final class Progress extends ProxyInputStream {
    private static final long NANOS_BETWEEN_DRAWS = 200_000_000;
    private static final int WIDTH = 30;
    private static final String ERASE_LINE = "\r\033[K";

    private final long size;
    private final PrintWriter terminal;
    private long read;
    private long lastDraw = System.nanoTime();

    /** Takes a size of 0 for a stream whose length is unknown. */
    Progress(InputStream input, long size, PrintWriter terminal) {
        super(input);
        this.size = size;
        this.terminal = terminal;
    }

    /** Java 17 cannot tell whether standard error is a terminal, so {@code samples/run} does. */
    static boolean isWanted() {
        return Boolean.getBoolean("samples.terminal");
    }

    static void erase(PrintWriter terminal) {
        terminal.append(ERASE_LINE).flush();
    }

    @Override
    protected void afterRead(int count) {
        read += Math.max(0, count);
        if (System.nanoTime() - lastDraw >= NANOS_BETWEEN_DRAWS) {
            lastDraw = System.nanoTime();
            terminal.append(ERASE_LINE).append(line(read, size)).flush();
        }
    }

    static String line(long read, long size) {
        if (size == 0) {
            return String.format(Locale.ROOT, "%,.1f MB read", read / 1e6);
        }
        double share = Math.min(1, (double) read / size);
        int filled = (int) (share * WIDTH);
        return String.format(
                Locale.ROOT,
                "%s%s %3.0f%% of %,.1f MB",
                "█".repeat(filled),
                "░".repeat(WIDTH - filled),
                100 * share,
                size / 1e6);
    }
}
