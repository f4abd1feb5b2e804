package io.gpuflux.internal.window;

import io.gpuflux.histogram.Window;
import io.gpuflux.histogram.Windowed;
import io.gpuflux.internal.aggregate.Aggregation;
import io.gpuflux.internal.aggregate.Span;
import io.gpuflux.internal.stream.Trigger;
import java.time.Instant;
import java.time.ZonedDateTime;
import org.jspecify.annotations.Nullable;

/** Windows of so many samples. */
public record CountWindow(long samples, boolean accumulates) implements Window, WindowRule {
    public CountWindow {
        if (samples < 1) {
            throw new IllegalArgumentException("A window must hold at least 1 sample, not " + samples);
        }
    }

    @Override
    public Window cumulative() {
        return new CountWindow(samples, true);
    }

    @Override
    public Window alignedTo(ZonedDateTime origin) {
        throw new IllegalArgumentException("Only windows of time can be aligned, not " + this);
    }

    @Override
    public Trigger trigger() {
        return new Trigger.Count(samples);
    }

    @Override
    public <V> WindowAssigner<Windowed<V>> open(Aggregation<V> aggregation) {
        PaneMerger<V> merger = new Tumbling<>(aggregation, accumulates);
        return new WindowAssigner<>() {
            private Aggregation.Pane<V> pane = aggregation.open();
            private long filled;
            private long firstArrival;
            private long lastArrival;

            @Override
            public int count(Span span, int from) {
                int to = from + (int) Math.min(span.size() - from, samples - filled);
                if (filled == 0) {
                    firstArrival = span.arrival(from);
                }
                lastArrival = span.arrival(to - 1);
                pane.add(span, from, to);
                filled += to - from;
                if (filled == samples) {
                    close();
                }
                return to;
            }

            @Override
            public void finish(boolean failed) {
                if (filled > 0) {
                    close();
                }
            }

            @Override
            public @Nullable Windowed<V> poll() {
                return merger.poll();
            }

            private void close() {
                merger.add(new WindowValue<>(
                        pane.snapshot(), Instant.ofEpochMilli(firstArrival), Instant.ofEpochMilli(lastArrival), 0, 0));
                pane = aggregation.open();
                filled = 0;
            }
        };
    }

    @Override
    public String toString() {
        return "count(" + samples + (accumulates ? ", cumulative)" : ")");
    }
}
