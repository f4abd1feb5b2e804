package io.gpuflux.internal.histogram;

import io.gpuflux.histogram.Histogram;
import io.gpuflux.histogram.KeyedHistograms;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The only implementation of {@link KeyedHistograms}. The caller must not change the map afterwards. */
public record KeyedSnapshot<K>(Map<K, Histogram> byKey, Histogram other) implements KeyedHistograms<K> {
    public KeyedSnapshot {
        byKey = Collections.unmodifiableMap(byKey);
    }

    static int requireKeyLimit(int maxKeys) {
        if (maxKeys < 1) {
            throw new IllegalArgumentException("maxKeys must be at least 1, but is " + maxKeys);
        }
        return maxKeys;
    }

    @Override
    public KeyedHistograms<K> merge(KeyedHistograms<K> later, int maxKeys) {
        requireKeyLimit(maxKeys);
        Histogram rest = other.merge(later.other());
        Map<K, Histogram> merged = new LinkedHashMap<>();
        for (Map<K, Histogram> part : List.of(byKey, later.byKey())) {
            for (Map.Entry<K, Histogram> entry : part.entrySet()) {
                if (merged.size() < maxKeys || merged.containsKey(entry.getKey())) {
                    merged.merge(entry.getKey(), entry.getValue(), Histogram::merge);
                } else {
                    rest = rest.merge(entry.getValue());
                }
            }
        }
        return new KeyedSnapshot<>(merged, rest);
    }

    @Override
    public String toString() {
        List<Map.Entry<K, Histogram>> entries = List.copyOf(byKey.entrySet());
        return "KeyedHistograms[byKey={"
                + Excerpt.of(entries.size(), i -> entries.get(i).toString()) + "}, other=" + other + "]";
    }
}
