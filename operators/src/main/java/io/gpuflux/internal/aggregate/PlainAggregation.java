package io.gpuflux.internal.aggregate;

import io.gpuflux.histogram.Bins;
import io.gpuflux.histogram.Histogram;

/** One series for all of a window's samples. */
public record PlainAggregation<V>(Reducer<V> reducer) implements Aggregation<V> {
    public static Aggregation<Histogram> histogram(Bins bins) {
        return new PlainAggregation<>(new HistogramReducer(bins));
    }

    @Override
    public Pane<V> open() {
        return new Pane<>() {
            private long bytes;
            private final Reducer.Series<V> series = reducer.open(0, more -> bytes += more);

            @Override
            public void add(Span span, int from, int to) {
                series.add(span, from, to);
            }

            @Override
            public boolean isEmpty() {
                return series.isEmpty();
            }

            @Override
            public Footprint footprint() {
                return new Footprint(isEmpty() ? 0 : 1, bytes);
            }

            @Override
            public Resumable<V> close() {
                return Resumable.of(series.snapshot());
            }
        };
    }

    @Override
    public Breakdown<V, ?, ?> breakdown() {
        return Breakdown.withoutKeys(reducer::merge, reducer::bytes);
    }
}
