package io.gpuflux.internal.window;

import io.gpuflux.histogram.Windowed;
import java.time.Instant;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Sorts samples into panes by their own times, and closes a pane when the greatest time, less lateness, passes it. */
final class EventTimeCounter<V> implements Counter<Windowed<V>> {
    /** Times are held within 73 million years of 1970, so that no sum here overflows. */
    private static final long FARTHEST = 1L << 61;

    private static final long NONE = Long.MIN_VALUE;

    private final EventTimeWindow window;
    private final Steps steps;
    private final Aggregation<V> aggregation;
    private final Presenter<V> presenter;
    private final TreeMap<Long, Aggregation.Pane<V>> open = new TreeMap<>();
    private long firstOpen = NONE;
    private long greatest = NONE;
    private long greatestArrival;
    private long late;
    private long ahead;

    EventTimeCounter(EventTimeWindow window, Aggregation<V> aggregation) {
        this.window = window;
        this.steps = window.steps();
        this.aggregation = aggregation;
        this.presenter = steps.presenter(aggregation);
    }

    /** Takes one run of samples that have the same fate, which in a stream that is nearly in order is a long one. */
    @Override
    public int count(Span span, int from) {
        long[] times = span.times();
        int offset = span.batch().offset();
        long time = Math.max(-FARTHEST, Math.min(FARTHEST, times[offset + from]));
        long limit = jumpLimit(span, from);
        long index = steps.pane(time);
        if (time > limit) {
            ahead++;
            return from + 1;
        } else if (index < firstOpen) {
            late++;
            return from + 1;
        }
        // Within a run no pane may close before its last sample, or those after it would be late.
        long start = index * steps.stepMillis();
        long last = Math.min(limit, start + steps.stepMillis() - 1);
        long closesAt = firstOpen == NONE ? NONE : (firstOpen + 1) * steps.stepMillis() + window.latenessMillis();
        long newest = time;
        int to = from + 1;
        while (to < span.size() && newest < closesAt && times[offset + to] >= start && times[offset + to] <= last) {
            newest = Math.max(newest, times[offset + to]);
            to++;
        }
        open.computeIfAbsent(index, absent -> aggregation.open()).add(span, from, to);
        if (newest > greatest) {
            greatest = newest;
            greatestArrival = window.jumpMillis() > 0 ? span.arrival(to - 1) : 0;
            closeBefore(steps.pane(greatest - window.latenessMillis()));
        }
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
        presenter.closeUntil(Instant.MAX);
    }

    @Override
    public @Nullable Windowed<V> poll() {
        return presenter.poll();
    }

    /** The bound grows with the clock, so that a source which was down for a while is believed when it is back. */
    private long jumpLimit(Span span, int sample) {
        if (window.jumpMillis() == 0) {
            return FARTHEST;
        }
        long now = span.arrival(sample);
        return (greatest == NONE ? now : greatest + (now - greatestArrival)) + window.jumpMillis();
    }

    private void closeBefore(long index) {
        if (index <= firstOpen) {
            return;
        }
        firstOpen = index;
        while (!open.isEmpty() && open.firstKey() < index) {
            Map.Entry<Long, Aggregation.Pane<V>> pane = open.pollFirstEntry();
            presenter.add(new WindowValue<>(
                    pane.getValue().snapshot(),
                    steps.start(pane.getKey()),
                    steps.start(pane.getKey() + 1),
                    late,
                    ahead));
            late = 0;
            ahead = 0;
        }
        presenter.closeUntil(steps.start(index));
    }
}
