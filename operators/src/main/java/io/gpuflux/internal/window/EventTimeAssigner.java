package io.gpuflux.internal.window;

import io.gpuflux.histogram.Windowed;
import io.gpuflux.internal.aggregate.Aggregation;
import io.gpuflux.internal.aggregate.CellRule;
import io.gpuflux.internal.aggregate.Footprint;
import io.gpuflux.internal.aggregate.Resumable;
import io.gpuflux.internal.aggregate.Span;
import io.gpuflux.internal.stream.Grouped;
import io.gpuflux.internal.stream.Trigger;
import io.gpuflux.scheduler.internal.plan.Cells;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Sorts samples into panes by their own times, and closes a pane when the greatest time, less lateness, passes it. */
final class EventTimeAssigner<V> implements WindowAssigner<Windowed<V>> {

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

    /** Under a bound on jumps, cells will do if every row is believed. */
    @Override
    public boolean takesCells(Span span) {
        Grouped grouped = Objects.requireNonNull(span.grouped());
        long[] times = Objects.requireNonNull(grouped.rowTimes());
        long leadBefore = greatestLead;
        for (int row = 0; row < grouped.rows(); row++) {
            if (grouped.cells().cellOfRow()[row] != Cells.NONE
                    && !believe(CellRule.clamp(times[row]), span.arrivalOfRow(row))) {
                greatestLead = leadBefore;
                return false;
            }
        }
        return true;
    }

    /** Takes one run of entries that have the same fate, which in a stream that is nearly in order is a long one. */
    @Override
    public int count(Span span, int from, int most) {
        long[] times = span.labels().times();
        boolean believed = window.jumpMillis() == 0 || span.byRow() != null;

        long time = CellRule.clamp(times[from]);
        long index = grid.pane(time);
        if (!believed && !believe(time, span.arrival(from))) {
            ahead++;
            return from + 1;
        } else if (index < firstOpen) {
            late += span.samples(from, from + 1);
            return from + 1;
        }
        // No sample can close its own pane, so none in a run is late.
        long start = grid.firstMillis(index);
        long end = grid.firstMillis(index + 1);
        long newest = time;
        int to = from + 1;
        for (; to < most; to++) {
            long next = CellRule.clamp(times[to]);
            if (next < start || next >= end || (!believed && !believe(next, span.arrival(to)))) {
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
    private boolean believe(long time, long arrival) {
        long jump = window.jumpMillis();
        long lead = time - arrival;
        if (lead > (greatestLead == NONE ? 0 : greatestLead) + jump && Math.abs(lead) > jump) {
            return false;
        }
        greatestLead = Math.max(greatestLead, lead);
        return true;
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
