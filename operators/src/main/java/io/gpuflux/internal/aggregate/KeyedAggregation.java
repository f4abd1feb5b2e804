package io.gpuflux.internal.aggregate;

import io.gpuflux.histogram.Bins;
import io.gpuflux.histogram.KeyedHistograms;
import io.gpuflux.internal.histogram.KeyedAccumulator;
import io.gpuflux.scheduler.internal.plan.Output;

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
            public KeyedHistograms<K> snapshot() {
                return series.snapshot();
            }
        };
    }

    @Override
    public KeyedHistograms<K> merge(KeyedHistograms<K> earlier, KeyedHistograms<K> later) {
        return earlier.merge(later, maxKeys);
    }

    @Override
    public KeyedHistograms<K> mergeKeepingKeys(KeyedHistograms<K> earlier, KeyedHistograms<K> later) {
        return earlier.merge(later, Integer.MAX_VALUE);
    }
}
