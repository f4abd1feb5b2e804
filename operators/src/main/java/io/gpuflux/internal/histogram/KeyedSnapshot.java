package io.gpuflux.internal.histogram;

import io.gpuflux.histogram.Histogram;
import io.gpuflux.histogram.KeyedHistograms;
import java.util.Collections;
import java.util.List;
import java.util.Map;

/** The only implementation of {@link KeyedHistograms}. The caller must not change the map afterwards. */
public record KeyedSnapshot<K>(Map<K, Histogram> byKey, Histogram other) implements KeyedHistograms<K> {
    public KeyedSnapshot {
        byKey = Collections.unmodifiableMap(byKey);
    }

    @Override
    public KeyedHistograms<K> merge(KeyedHistograms<K> later, int maxKeys) {
        return KeyLimit.merge(
                List.of(byKey, later.byKey()),
                other.merge(later.other()),
                maxKeys,
                Histogram::merge,
                KeyedSnapshot::new);
    }

    @Override
    public String toString() {
        List<Map.Entry<K, Histogram>> entries = List.copyOf(byKey.entrySet());
        return "KeyedHistograms[byKey={"
                + Excerpt.of(entries.size(), i -> entries.get(i).toString()) + "}, other=" + other + "]";
    }
}
