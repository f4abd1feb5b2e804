package io.gpuflux.internal.aggregate;

import io.gpuflux.histogram.Bins;
import io.gpuflux.histogram.Histogram;
import io.gpuflux.histogram.KeyedHistograms;
import io.gpuflux.internal.histogram.KeyedAccumulator;
import io.gpuflux.internal.histogram.KeyedSnapshot;
import io.gpuflux.internal.histogram.Snapshot;
import io.gpuflux.scheduler.internal.plan.Output;
import java.util.LinkedHashMap;
import java.util.Map;

/** A histogram for each key. The device maps and bins the values, and never sees a key. */
public record KeyedAggregation<K>(Bins bins, int maxKeys) implements Aggregation<KeyedHistograms<K>> {
    public KeyedAggregation {
        if (maxKeys < 1) {
            throw new IllegalArgumentException("maxKeys must be positive, not " + maxKeys);
        }
    }

    @Override
    public boolean keyed() {
        return true;
    }

    @Override
    public Pane<KeyedHistograms<K>> open() {
        KeyedAccumulator<K> series = new KeyedAccumulator<>(bins, maxKeys);
        return new Pane<>() {
            @Override
            @SuppressWarnings("unchecked") // The keys came from Samples<K>.
            public void add(Span span, int from, int to) {
                Output.Bucketed rows = (Output.Bucketed) span.result().output(0);
                int[] codes = rows.codes();
                double[] values = rows.values();
                Object[] keys = span.labels().keys();
                int firstKey = span.batch().offset();
                int first = span.inResult();
                for (int i = from; i < to; i++) {
                    series.forKey((K) keys[firstKey + i]).add(codes[first + i], values[first + i]);
                }
            }

            @Override
            public boolean isEmpty() {
                return series.isEmpty();
            }

            @Override
            public Footprint footprint() {
                return new Footprint(series.keys(), series.bytes());
            }

            @Override
            public Resumable<KeyedHistograms<K>> close() {
                return KeyedAggregation.close(series);
            }
        };
    }

    @Override
    public Breakdown<KeyedHistograms<K>, K, Histogram> breakdown() {
        return new Breakdown<>(
                maxKeys,
                KeyedHistograms::byKey,
                KeyedHistograms::other,
                KeyedSnapshot::new,
                Histogram::merge,
                Snapshot::bytesOf);
    }

    /** Returns the work of taking the histograms, key by key, without the keys that have no samples. */
    public static <K> Resumable<KeyedHistograms<K>> close(KeyedAccumulator<K> series) {
        Map<K, Histogram> histograms = new LinkedHashMap<>(2 * series.keys());
        return Resumable.forEach(
                series.byKey().entrySet(),
                key -> {
                    if (!key.getValue().isEmpty()) {
                        histograms.put(key.getKey(), key.getValue().snapshot());
                    }
                },
                () -> new KeyedSnapshot<>(histograms, series.other().snapshot()));
    }
}
