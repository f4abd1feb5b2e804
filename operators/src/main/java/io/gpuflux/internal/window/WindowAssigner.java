package io.gpuflux.internal.window;

import io.gpuflux.internal.aggregate.Footprint;
import io.gpuflux.internal.aggregate.Resumable;
import io.gpuflux.internal.aggregate.Span;
import io.gpuflux.internal.stream.Trigger;
import org.jspecify.annotations.Nullable;

/** Puts one subscription's samples into their windows, in stream order. */
public interface WindowAssigner<R> {
    /**
     * Whether counting the cells of a span that has {@link Span#byRow its rows too} gives what counting those would. It is
     * asked once, just before the span is counted.
     */
    default boolean takesCells(Span span) {
        return true;
    }

    /** Counts entries from an index on, and returns where it stopped: at {@code to}, or where a window may have closed. */
    int count(Span span, int from, int to);

    /** The clock has reached this time, and upstream has been quiet for so long. */
    default void tick(long epochMillis, long quietMillis) {}

    /** Returns when it wants a tick that its trigger would not bring. */
    default long nextTick() {
        return Trigger.NEVER;
    }

    void finish(boolean failed);

    /** Returns the work of making the next result, if one is due. That must be finished before any other call. */
    @Nullable
    Resumable<R> poll();

    /** Returns what counts against the {@link SeriesLimit}, once {@link #poll} has returned null. */
    default Footprint footprint() {
        return Footprint.NONE;
    }
}
