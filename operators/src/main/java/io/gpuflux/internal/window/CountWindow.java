package io.gpuflux.internal.window;

import io.gpuflux.histogram.Window;
import io.gpuflux.histogram.Windowed;
import io.gpuflux.internal.aggregate.Aggregation;
import io.gpuflux.internal.aggregate.CellRule;
import io.gpuflux.internal.aggregate.Footprint;
import io.gpuflux.internal.aggregate.Resumable;
import io.gpuflux.internal.aggregate.Span;
import io.gpuflux.internal.stream.Trigger;
import java.time.Instant;
import java.time.ZonedDateTime;
import org.jspecify.annotations.Nullable;

/** Windows of so many samples. */
public record CountWindow(long samples, boolean accumulates, SeriesLimit limit) implements Window, WindowRule {
    public CountWindow {
        if (samples < 1) {
            throw new IllegalArgumentException("A window must hold at least 1 sample, not " + samples);
        }
    }

    @Override
    public Window cumulative() {
        return new CountWindow(samples, true, limit);
    }

    @Override
    public Window alignedTo(ZonedDateTime origin) {
        throw new IllegalArgumentException("Only windows of time can be aligned, not " + this);
    }

    @Override
    public Window keepEmpty() {
        throw new IllegalArgumentException("Only windows of time can be empty, not " + this);
    }

    @Override
    public Window maxSeries(int series) {
        return new CountWindow(samples, accumulates, SeriesLimit.of(series));
    }

    @Override
    public CellRule cells() {
        return new CellRule(null, CellRule.NEVER, samples, CellRule.Doubt.NONE);
    }

    @Override
    public Trigger trigger() {
        return new Trigger.Count(samples);
    }

    @Override
    public <V> WindowAssigner<Windowed<V>> open(Aggregation<V> aggregation) {
        PaneMerger<V> merger = accumulates ? new RunningTotal<>(aggregation.breakdown()) : PaneMerger.tumbling();
        return new WindowAssigner<>() {
            private Aggregation.Pane<V> pane = aggregation.open();
            private long filled;
            private long firstArrival;
            private long lastArrival;
            private boolean due;

            @Override
            public int count(Span span, int from, int most) {
                int to = span.endOf(from, most, samples - filled);
                if (filled == 0) {
                    firstArrival = span.arrival(from);
                }
                lastArrival = span.arrivalBefore(to);
                pane.add(span, from, to);
                filled += span.samples(from, to);
                due = filled == samples;
                return to;
            }

            @Override
            public void finish(boolean failed) {
                due = filled > 0;
            }

            @Override
            public @Nullable Resumable<Windowed<V>> poll() {
                if (!due) {
                    return null;
                }
                Resumable<V> closing = pane.close();
                pane = aggregation.open();
                filled = 0;
                due = false;
                return closing.then(value -> merger.add(new WindowValue<>(
                                value, Instant.ofEpochMilli(firstArrival), Instant.ofEpochMilli(lastArrival), 0, 0)))
                        .map(window -> window);
            }

            @Override
            public Footprint footprint() {
                return merger.footprint().plus(pane.footprint());
            }
        };
    }

    @Override
    public String toString() {
        return "count(" + samples + (accumulates ? ", cumulative" : "") + limit + ")";
    }
}
