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
     *
     * <p>A window closes even if its end has not come, so with a timeout shorter than the window, one pause makes the rest
     * of its samples late. {@link #advanceWhenIdle} does not do that.
     */
    EventWindow idleTimeout(Duration timeout);

    /**
     * Returns a copy in which a silence of at least this long moves event time on by as much as Reactor's clock has moved
     * since the last element. Silence then closes a window only when its end, and the lateness, have passed. Time in
     * which nothing was requested of upstream does not count.
     */
    EventWindow advanceWhenIdle(Duration after);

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

    /**
     * Returns a copy that also emits the empty windows after the first, on demand, as event time passes their ends. One
     * sample from the far future then gives a great many: see {@link #maxJump}.
     */
    EventWindow keepEmpty();

    /** Returns a copy with a limit on open windows times keys, as {@link Window#maxSeries} describes. */
    EventWindow maxSeries(int series);
}
