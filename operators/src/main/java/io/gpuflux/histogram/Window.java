package io.gpuflux.histogram;

import io.gpuflux.internal.window.CountWindow;
import io.gpuflux.internal.window.EventTimeWindow;
import io.gpuflux.internal.window.SeriesLimit;
import io.gpuflux.internal.window.TimeGrid;
import io.gpuflux.internal.window.TimeWindow;
import java.time.Duration;
import java.time.ZonedDateTime;

/**
 * How a stream is cut into histograms. Immutable. Windows come in order, empty ones only under {@link #keepEmpty}, and those that are open
 * when the stream completes or fails come before that signal.
 *
 * <p>Durations are whole milliseconds, from 1 ms to 1,000 years. A bad size is an {@link IllegalArgumentException}.
 */
public sealed interface Window permits CountWindow, TimeWindow {
    /** Returns windows of so many samples, counted as they reach the histogram. Arrays are cut where they must be. */
    static Window count(long samples) {
        return new CountWindow(samples, false, SeriesLimit.DEFAULT);
    }

    /**
     * Returns windows [start, end), aligned to the epoch, that go by when an element reaches the fused chain. The clock
     * is that of Reactor's parallel scheduler, so virtual time applies.
     */
    static Window time(Duration size) {
        return time(size, size);
    }

    /**
     * Returns sliding {@link #time(Duration) time windows}, one ending at each multiple of the step. The size is 1 to
     * 3,600 whole steps. Each sample is counted once, and windows are merged from the steps' counts.
     */
    static Window time(Duration size, Duration step) {
        return new TimeWindow(TimeGrid.of(size, step), SeriesLimit.DEFAULT);
    }

    /** Returns windows [start, end), aligned to the epoch, that go by each sample's own time. */
    static EventWindow eventTime(Duration size) {
        return eventTime(size, size);
    }

    /**
     * Returns sliding {@link #eventTime(Duration) event-time windows}, one ending at each multiple of the step. The size
     * is 1 to 3,600 whole steps. A sample is late, and in no window, once the first of its windows has closed.
     */
    static EventWindow eventTime(Duration size, Duration step) {
        return new EventTimeWindow(TimeGrid.of(size, step), 0, 0, 0, 0, SeriesLimit.DEFAULT);
    }

    /**
     * Returns these windows as running totals: each holds everything from the start of the first.
     *
     * @throws IllegalArgumentException for sliding windows
     */
    Window cumulative();

    /**
     * Returns these time windows with their boundaries at the origin plus whole steps, before it and after. Steps of
     * whole days follow the calendar of the origin's zone, so a day may have 23 or 25 hours. Any part of a millisecond
     * in the origin is ignored.
     *
     * @throws IllegalArgumentException for count windows, or a year outside -9999 to 9999
     */
    Window alignedTo(ZonedDateTime origin);

    /**
     * Returns these time windows with the empty ones too, from the one in which the stream is subscribed to. Those of a
     * quiet source come as the clock passes their ends, and are made on demand. An empty window whose end has not come
     * when the stream ends is left out.
     *
     * @throws IllegalArgumentException for count windows
     */
    Window keepEmpty();

    /**
     * Returns these windows with a limit on the series that one subscription holds. A series is one key in one step of an
     * open window, or in a running total. The sample that passes the limit ends the stream with an {@link
     * IllegalStateException}, after the open windows. The default is as many as take half of the heap.
     */
    Window maxSeries(int series);
}
