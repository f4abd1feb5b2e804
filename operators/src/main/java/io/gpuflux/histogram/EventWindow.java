package io.gpuflux.histogram;

import io.gpuflux.internal.window.EventTimeWindow;
import java.time.Duration;
import java.time.ZonedDateTime;

/**
 * Windows that go by the times of {@link Samples}; see {@link Window#eventTime(Duration)}. Immutable.
 *
 * <p>A window closes when the greatest time in the stream, less the lateness, reaches its end. A sample for a closed
 * window is counted in the {@link Windowed#late late()} of a following one. If the stream ends with no window left to
 * report such samples, one empty window does.
 */
public sealed interface EventWindow permits EventTimeWindow {
    /** Returns a copy that keeps windows open this much longer, in event time. The default is zero. */
    EventWindow lateness(Duration lateness);

    /**
     * Returns a copy that closes all open windows when upstream has sent nothing for this long, on Reactor's clock.
     * Time in which nothing was requested of it does not count. Sliding windows close up to the last step with a sample.
     */
    EventWindow idleTimeout(Duration timeout);

    /**
     * Returns a copy that leaves out samples from too far in the future, and counts them in {@link Windowed#ahead}, so
     * that one bad clock cannot make the rest late. A time is believed if it is at most this much past an earlier
     * believed time plus the time on Reactor's clock since that arrived, or if it is within this much of that clock. The
     * first may be any time up to this much past the clock.
     */
    EventWindow maxJump(Duration jump);

    /**
     * Returns these windows as running totals: each holds everything from the start of the first.
     *
     * @throws IllegalArgumentException for sliding windows
     */
    EventWindow cumulative();

    /** Returns a copy with its boundaries at the origin plus whole steps, as {@link Window#alignedTo} describes. */
    EventWindow alignedTo(ZonedDateTime origin);
}
