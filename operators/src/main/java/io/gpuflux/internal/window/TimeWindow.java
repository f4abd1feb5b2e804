package io.gpuflux.internal.window;

import io.gpuflux.histogram.Window;
import io.gpuflux.histogram.Windowed;
import io.gpuflux.internal.aggregate.Aggregation;
import io.gpuflux.internal.aggregate.Span;
import io.gpuflux.internal.stream.Cuts;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** Windows by time of arrival. The batcher sees to it that a span lies in one pane. */
public record TimeWindow(TimeGrid steps) implements Window, WindowRule {
    @Override
    public Window cumulative() {
        return new TimeWindow(steps.accumulated());
    }

    @Override
    public Cuts cuts(boolean keyed) {
        return new Cuts(0, steps.stepMillis(), steps.sizeMillis(), 0, true, keyed);
    }

    @Override
    public <V> WindowAssigner<Windowed<V>> open(Aggregation<V> aggregation) {
        PaneMerger<V> presenter = steps.presenter(aggregation);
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
                long reached = steps.pane(epochMillis);
                if (reached > index) {
                    close(steps.start(reached));
                    index = reached;
                }
            }

            @Override
            public void finish(boolean failed) {
                close(Instant.MAX);
            }

            @Override
            public @Nullable Windowed<V> poll() {
                return presenter.poll();
            }

            private void close(Instant until) {
                if (!pane.isEmpty()) {
                    presenter.add(new WindowValue<>(pane.snapshot(), steps.start(index), steps.start(index + 1), 0, 0));
                    pane = aggregation.open();
                }
                presenter.closeUntil(until);
            }
        };
    }

    @Override
    public String toString() {
        return "time(" + steps + ")";
    }
}
