package io.gpuflux.internal.histogram;

import io.gpuflux.histogram.Bins;
import io.gpuflux.histogram.Histogram;
import io.gpuflux.histogram.KeyedHistograms;
import java.util.LinkedHashMap;
import java.util.Map;

/** An accumulator for each of the first keys, and one for all the rest. It is for one thread at a time. */
public final class KeyedAccumulator<K> {
    private final Bins bins;
    private final int maxKeys;
    private final Map<K, Accumulator> byKey = new LinkedHashMap<>();
    private final Accumulator other;

    public KeyedAccumulator(Bins bins, int maxKeys) {
        this.bins = bins;
        this.maxKeys = KeyedSnapshot.requireKeyLimit(maxKeys);
        this.other = Accumulator.of(bins);
    }

    /** Returns a key's accumulator, always the same one. A new key counts against the limit, even with no samples. */
    public Accumulator forKey(K key) {
        Accumulator known = byKey.get(key);
        if (known != null) {
            return known;
        }
        if (byKey.size() == maxKeys) {
            return other;
        }
        Accumulator added = Accumulator.of(bins);
        byKey.put(key, added);
        return added;
    }

    /** Returns how many keys count against the limit. */
    public int keys() {
        return byKey.size();
    }

    public boolean isEmpty() {
        return other.isEmpty() && byKey.values().stream().allMatch(Accumulator::isEmpty);
    }

    /** Returns the histograms of the samples so far, without the keys that have none. */
    public KeyedHistograms<K> snapshot() {
        Map<K, Histogram> histograms = new LinkedHashMap<>();
        byKey.forEach((key, accumulator) -> {
            if (!accumulator.isEmpty()) {
                histograms.put(key, accumulator.snapshot());
            }
        });
        return new KeyedSnapshot<>(histograms, other.snapshot());
    }
}
