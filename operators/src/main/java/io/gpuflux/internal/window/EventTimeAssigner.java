package io.gpuflux.internal.window;

import io.gpuflux.histogram.Windowed;
import io.gpuflux.internal.aggregate.Aggregation;
import io.gpuflux.internal.aggregate.Footprint;
import io.gpuflux.internal.aggregate.Resumable;
import io.gpuflux.internal.aggregate.Span;
import io.gpuflux.internal.stream.Trigger;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Sorts samples into panes by their own times, and closes a pane when the greatest time, less lateness, passes it. */
final class EventTimeAssigner<V> implements WindowAssigner<Windowed<V>> {
    /** Times are held within 73 million years of 1970, so that no sum here overflows. */
    private static final long FARTHEST = 1L << 61;

    private static final long NONE = Long.MIN_VALUE;

    private final EventTimeWindow window;
    private final TimeGrid grid;
    private final Aggregation<V> aggregation;
    private final ClosedPanes<V> closed;
    private final TreeMap<Long, Aggregation.Pane<V>> open = new TreeMap<>();
    private Footprint inOpenPanes = Footprint.NONE;
    private long firstOpen = NONE;

    /** The greatest time so far, moved on by the silences since if the window advances when idle. */
    private long eventTime = NONE;

    private long lastTick = NONE;

    /** How long upstream had been quiet at the last tick. */
    private long quiet;

    /** The most by which a believed time was ahead of the clock when it arrived; negative in a replay. */
    private long greatestLead = NONE;

    private long late;
    private long ahead;

    EventTimeAssigner(EventTimeWindow window, Aggregation<V> aggregation) {
        this.window = window;
        this.grid = window.grid();
        this.aggregation = aggregation;
        this.closed = new ClosedPanes<>(grid, aggregation);
    }

    /** Takes one run of samples that have the same fate, which in a stream that is nearly in order is a long one. */
    @Override
    public int count(Span span, int from, int most) {
        long[] times = span.labels().times();
        int offset = span.batch().offset();
        long time = clamp(times[offset + from]);
        long index = grid.pane(time);
        if (!believe(time, span, from)) {
            ahead++;
            return from + 1;
        } else if (index < firstOpen) {
            late++;
            return from + 1;
        }
        // No sample can close its own pane, so none in a run is late.
        long start = grid.firstMillis(index);
        long end = grid.firstMillis(index + 1);
        long newest = time;
        int to = from + 1;
        for (; to < most; to++) {
            long next = clamp(times[offset + to]);
            if (next < start || next >= end || !believe(next, span, to)) {
                break;
            }
            newest = Math.max(newest, next);
        }
        Aggregation.Pane<V> pane = paneAt(index);
        Footprint before = pane.footprint();
        pane.add(span, from, to);
        inOpenPanes = inOpenPanes.plus(pane.footprint()).minus(before);
        advanceTo(newest);
        return to;
    }

    @Override
    public void tick(long epochMillis, long quietMillis) {
        boolean wasAdvancing = isAdvancing();
        quiet = quietMillis;
        if (isAdvancing()) {
            // An earlier tick may have counted the beginning of this silence.
            long counted = wasAdvancing ? Math.max(0, lastTick - (epochMillis - quiet)) : 0;
            advanceTo(eventTime + quiet - counted);
        }
        if (window.idleMillis() > 0 && quiet >= window.idleMillis()) {
            closeAll();
        }
        lastTick = epochMillis;
    }

    @Override
    public long nextTick() {
        if (lastTick == NONE) {
            return Trigger.NEVER;
        }
        long wait = window.firstWaitOver(quiet);
        long due = wait == Trigger.NEVER ? Trigger.NEVER : lastTick - quiet + wait;
        long next = Math.min(closed.nextWindow(), open.isEmpty() ? ClosedPanes.NO_WINDOW : open.firstKey());
        if (isAdvancing() && next != ClosedPanes.NO_WINDOW) {
            due = Math.min(due, lastTick + grid.firstMillis(next + 1) + window.latenessMillis() - eventTime);
        }
        return due;
    }

    @Override
    public void finish(boolean failed) {
        if (open.isEmpty() && late + ahead > 0) {
            // No window is left to report them, so an empty one does.
            paneAt(firstOpen == NONE ? 0 : firstUnskipped());
        }
        closeAll();
        closed.finish();
    }

    @Override
    public @Nullable Resumable<Windowed<V>> poll() {
        return closed.poll();
    }

    @Override
    public Footprint footprint() {
        return closed.footprint().plus(inOpenPanes);
    }

    private boolean isAdvancing() {
        return window.advanceMillis() > 0 && quiet >= window.advanceMillis() && eventTime != NONE;
    }

    private Aggregation.Pane<V> paneAt(long index) {
        return open.computeIfAbsent(index, absent -> {
            Aggregation.Pane<V> pane = aggregation.open();
            inOpenPanes = inOpenPanes.plus(pane.footprint());
            return pane;
        });
    }

    /** Returns the first open pane, or the next if that is a day which its zone skipped. */
    private long firstUnskipped() {
        return grid.pane(grid.firstMillis(firstOpen));
    }

    /**
     * Returns whether a time is within the bound on jumps, and if so moves the bound. The bound runs with the clock and
     * never falls back, so a source that was down is believed when it returns. So is any time that the clock confirms,
     * or a first sample from the distant past would shut out all the others.
     */
    private boolean believe(long time, Span span, int sample) {
        long jump = window.jumpMillis();
        if (jump == 0) {
            return true;
        }
        long lead = time - span.arrival(sample);
        if (lead > (greatestLead == NONE ? 0 : greatestLead) + jump && Math.abs(lead) > jump) {
            return false;
        }
        greatestLead = Math.max(greatestLead, lead);
        return true;
    }

    private static long clamp(long time) {
        return Math.max(-FARTHEST, Math.min(FARTHEST, time));
    }

    private void advanceTo(long time) {
        if (time > eventTime) {
            eventTime = time;
            closeBefore(grid.pane(time - window.latenessMillis()));
        }
    }

    private void closeAll() {
        if (!open.isEmpty()) {
            closeBefore(open.lastKey() + 1);
        }
    }

    private void closeBefore(long index) {
        if (index <= firstOpen) {
            return;
        }
        if (grid.keepsEmpty() && late + ahead > 0 && closed.nextWindow() != ClosedPanes.NO_WINDOW) {
            // The next window reports them, even if it is empty.
            paneAt(firstUnskipped());
        }
        firstOpen = index;
        while (!open.isEmpty() && open.firstKey() < index) {
            Map.Entry<Long, Aggregation.Pane<V>> pane = open.pollFirstEntry();
            inOpenPanes = inOpenPanes.minus(pane.getValue().footprint());
            closed.add(pane.getKey(), pane.getValue(), late, ahead);
            late = 0;
            ahead = 0;
        }
        closed.closeBefore(index);
    }
}
