package io.gpuflux.internal.window;

import io.gpuflux.internal.aggregate.Span;
import org.jspecify.annotations.Nullable;

/** Puts one subscription's samples into their windows, in stream order. */
public interface WindowAssigner<R> {
    /** Counts samples from an index on, and returns where it stopped: at the span's end, or when a window closed. */
    int count(Span span, int from);

    /** The clock has reached this time. */
    default void tick(long epochMillis) {}

    void finish(boolean failed);

    @Nullable
    R poll();
}
