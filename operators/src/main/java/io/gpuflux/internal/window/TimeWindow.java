package io.gpuflux.internal.window;

import io.gpuflux.histogram.Window;
import io.gpuflux.histogram.Windowed;
import io.gpuflux.internal.aggregate.Aggregation;
import io.gpuflux.internal.aggregate.Span;
import io.gpuflux.internal.stream.Trigger;
import java.time.Instant;
import java.time.ZonedDateTime;
import org.jspecify.annotations.Nullable;

/** Windows by time of arrival. The batcher sees to it that a span lies in one pane. */
public record TimeWindow(TimeGrid grid) implements Window, WindowRule {
    @Override
    public Window cumulative() {
        return new TimeWindow(grid.accumulated());
    }

    @Override
    public Window alignedTo(ZonedDateTime origin) {
        return new TimeWindow(grid.alignedTo(origin));
    }

    @Override
    public Trigger trigger() {
        return new Trigger.Clock(grid, grid.steps());
    }

    @Override
    public <V> WindowAssigner<Windowed<V>> open(Aggregation<V> aggregation) {
        PaneMerger<V> merger = grid.merger(aggregation);
        return new WindowAssigner<>() {
            private Aggregation.Pane<V> pane = aggregation.open();
            private long index = Long.MIN_VALUE;

            @Override
            public int count(Span span, int from) {
                tick(span.arrival(from));
                pane.add(span, from, span.size());
                return span.size();
            }

            @Override
            public void tick(long epochMillis) {
                long reached = grid.pane(epochMillis);
                if (reached > index) {
                    close(grid.start(reached));
                    index = reached;
                }
            }

            @Override
            public void finish(boolean failed) {
                close(Instant.MAX);
            }

            @Override
            public @Nullable Windowed<V> poll() {
                return merger.poll();
            }

            private void close(Instant until) {
                if (!pane.isEmpty()) {
                    merger.add(new WindowValue<>(pane.snapshot(), grid.start(index), grid.start(index + 1), 0, 0));
                    pane = aggregation.open();
                }
                merger.closeUntil(until);
            }
        };
    }

    @Override
    public String toString() {
        return "time(" + grid + ")";
    }
}
