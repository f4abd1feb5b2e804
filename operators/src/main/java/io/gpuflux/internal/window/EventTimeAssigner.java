package io.gpuflux.internal.window;

import io.gpuflux.histogram.Windowed;
import io.gpuflux.internal.aggregate.Aggregation;
import io.gpuflux.internal.aggregate.Span;
import java.time.Instant;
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
    private final PaneMerger<V> merger;
    private final TreeMap<Long, Aggregation.Pane<V>> open = new TreeMap<>();
    private long firstOpen = NONE;

    /** The most by which a believed time was ahead of the clock when it arrived; negative in a replay. */
    private long greatestLead = NONE;

    private long late;
    private long ahead;

    EventTimeAssigner(EventTimeWindow window, Aggregation<V> aggregation) {
        this.window = window;
        this.grid = window.grid();
        this.aggregation = aggregation;
        this.merger = grid.merger(aggregation);
    }

    /** Takes one run of samples that have the same fate, which in a stream that is nearly in order is a long one. */
    @Override
    public int count(Span span, int from) {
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
        for (; to < span.size(); to++) {
            long next = clamp(times[offset + to]);
            if (next < start || next >= end || !believe(next, span, to)) {
                break;
            }
            newest = Math.max(newest, next);
        }
        open.computeIfAbsent(index, absent -> aggregation.open()).add(span, from, to);
        closeBefore(grid.pane(newest - window.latenessMillis()));
        return to;
    }

    /** The source has gone quiet. */
    @Override
    public void tick(long epochMillis) {
        if (!open.isEmpty()) {
            closeBefore(open.lastKey() + 1);
        }
    }

    @Override
    public void finish(boolean failed) {
        if (open.isEmpty() && late + ahead > 0) {
            // No window is left to report them, so an empty one does.
            open.put(firstOpen == NONE ? 0 : firstOpen, aggregation.open());
        }
        tick(0);
        merger.closeUntil(Instant.MAX);
    }

    @Override
    public @Nullable Windowed<V> poll() {
        return merger.poll();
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

    private void closeBefore(long index) {
        if (index <= firstOpen) {
            return;
        }
        firstOpen = index;
        while (!open.isEmpty() && open.firstKey() < index) {
            Map.Entry<Long, Aggregation.Pane<V>> pane = open.pollFirstEntry();
            merger.add(new WindowValue<>(
                    pane.getValue().snapshot(), grid.start(pane.getKey()), grid.start(pane.getKey() + 1), late, ahead));
            late = 0;
            ahead = 0;
        }
        merger.closeUntil(grid.start(index));
    }
}
