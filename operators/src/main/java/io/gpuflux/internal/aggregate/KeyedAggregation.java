package io.gpuflux.internal.aggregate;

import io.gpuflux.histogram.Bins;
import io.gpuflux.histogram.Histogram;
import io.gpuflux.histogram.KeyedHistograms;
import io.gpuflux.internal.histogram.KeyedAccumulator;
import io.gpuflux.internal.histogram.KeyedSnapshot;
import io.gpuflux.measure.KeyedMeasurements;
import io.gpuflux.measure.Measurements;
import java.util.LinkedHashMap;
import java.util.Map;

/** A series for each key. It takes spans of cells, so it looks a key up once for each cell and not for each sample. */
public record KeyedAggregation<V, K, S>(Reducer<S> reducer, Breakdown<V, K, S> breakdown) implements Aggregation<V> {
    public KeyedAggregation {
        if (breakdown.maxKeys() < 1) {
            throw new IllegalArgumentException("maxKeys must be positive, not " + breakdown.maxKeys());
        }
    }

    public static <K> Aggregation<KeyedHistograms<K>> histograms(Bins bins, int maxKeys) {
        Reducer<Histogram> reducer = new HistogramReducer(bins);
        return new KeyedAggregation<KeyedHistograms<K>, K, Histogram>(
                reducer,
                new Breakdown<>(
                        maxKeys,
                        KeyedHistograms::byKey,
                        KeyedHistograms::other,
                        KeyedSnapshot::new,
                        reducer::merge,
                        reducer::bytes));
    }

    public static <K> Aggregation<KeyedMeasurements<K>> measurements(Reducer<Measurements> reducer, int maxKeys) {
        return new KeyedAggregation<KeyedMeasurements<K>, K, Measurements>(
                reducer,
                new Breakdown<>(
                        maxKeys,
                        KeyedMeasurements::byKey,
                        KeyedMeasurements::other,
                        MeasureAccess.get()::keyed,
                        reducer::merge,
                        reducer::bytes));
    }

    @Override
    public Pane<V> open() {
        KeyedAccumulator<K, Reducer.Series<S>> series =
                new KeyedAccumulator<>(breakdown.maxKeys(), grown -> reducer.open(0, grown));
        return new Pane<>() {
            @Override
            @SuppressWarnings("unchecked") // The keys came from Samples<K>, or from a function to K.
            public void add(Span span, int from, int to) {
                Object[] keys = span.labels().keys();
                for (int cell = from; cell < to; cell++) {
                    series.forKey((K) keys[cell]).add(span, cell, cell + 1);
                }
            }

            @Override
            public boolean isEmpty() {
                return series.keys() == 0;
            }

            @Override
            public boolean has(Object key) {
                return series.byKey().containsKey(key);
            }

            @Override
            public Footprint footprint() {
                return new Footprint(series.keys(), series.bytes());
            }

            @Override
            public Resumable<V> close() {
                Map<K, S> values = new LinkedHashMap<>(2 * series.keys());
                return Resumable.forEach(
                        series.byKey().entrySet(),
                        key -> values.put(key.getKey(), key.getValue().snapshot()),
                        () -> breakdown.join().apply(values, series.other().snapshot()));
            }
        };
    }
}
