package io.gpuflux.internal.window;

import io.gpuflux.internal.aggregate.Footprint;
import org.jspecify.annotations.Nullable;

/** The most that the open windows of one subscription may hold. */
public record SeriesLimit(long series, long bytes) {
    /** Series differ a thousandfold in size, so the default goes by their bytes and not by their number. */
    public static final SeriesLimit DEFAULT =
            new SeriesLimit(Long.MAX_VALUE, Runtime.getRuntime().maxMemory() / 2);

    static final SeriesLimit NONE = new SeriesLimit(Long.MAX_VALUE, Long.MAX_VALUE);

    static SeriesLimit of(int maxSeries) {
        if (maxSeries < 1) {
            throw new IllegalArgumentException("maxSeries must be positive, not " + maxSeries);
        }
        return new SeriesLimit(maxSeries, Long.MAX_VALUE);
    }

    /** Returns the error that ends a stream which holds so much, or null if it may go on. */
    @Nullable
    RuntimeException check(Footprint held) {
        if (held.series() <= series && held.bytes() <= bytes) {
            return null;
        }
        String excess = held.series() > series
                ? ", which is more than maxSeries(" + series + ") allows"
                : " in about " + (held.bytes() >> 20)
                        + " MiB, which is more than half of the heap, the default of maxSeries";
        return new IllegalStateException("The open windows hold " + held.series() + " series (windows times keys)"
                + excess + ". Use fewer keys, longer steps or less lateness, or raise the window's maxSeries.");
    }

    /** Returns what a window's description says of it. */
    @Override
    public String toString() {
        return series == Long.MAX_VALUE ? "" : ", maxSeries " + series;
    }
}
