package io.gpuflux.histogram;

import io.gpuflux.internal.window.WindowValue;
import java.time.Instant;

/**
 * The result of one window. Immutable, and equal to another if all its parts are.
 *
 * @param <T> the window's histogram or histograms
 */
public sealed interface Windowed<T> permits WindowValue {
    /** Returns what was counted. */
    T value();

    /** Returns the start, inclusive. For a count window, it is when its first sample arrived. */
    Instant start();

    /** Returns the end, exclusive. For a count window, it is when its last sample arrived. */
    Instant end();

    /**
     * Returns how many samples came too late for their own windows since the window before this one, or for a
     * cumulative window since the start. They are in no histogram. Always 0 but for an {@link EventWindow}.
     */
    long late();

    /** Returns how many samples were left out for passing {@link EventWindow#maxJump}, counted as {@link #late} is. */
    long ahead();
}
