package io.gpuflux.measure;

import io.gpuflux.histogram.Histogram;
import io.gpuflux.histogram.KeyedHistograms;
import io.gpuflux.internal.histogram.Excerpt;
import io.gpuflux.internal.histogram.KeyLimit;
import io.gpuflux.internal.histogram.KeyedSnapshot;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The measurements of each key, and those of the items of all keys past a limit. Immutable. Two are equal when they have
 * the same keys, in any order, with equal measurements.
 *
 * @param <K> the type of the keys
 */
public final class KeyedMeasurements<K> {
    private final Map<K, Measurements> byKey;
    private final Measurements other;

    KeyedMeasurements(Map<K, Measurements> byKey, Measurements other) {
        this.byKey = Collections.unmodifiableMap(byKey);
        this.other = other;
    }

    /** Returns each key's measurements, unmodifiable, in the order in which the keys were first seen. */
    public Map<K, Measurements> byKey() {
        return byKey;
    }

    /** Returns the measurements of the items whose keys came after the limit was reached. Their total may be 0. */
    public Measurements other() {
        return other;
    }

    /**
     * Returns one measure's histograms, as the exporters take them. A key none of whose items passed the measure's
     * {@link Measure#where} has an empty one.
     *
     * @throws IllegalArgumentException if that very measure was not asked for
     */
    public KeyedHistograms<K> histograms(Measure<?, Histogram> measure) {
        Histogram rest = other.get(measure);
        Map<K, Histogram> histograms = new LinkedHashMap<>();
        byKey.forEach((key, measurements) -> histograms.put(key, measurements.get(measure)));
        return new KeyedSnapshot<>(histograms, rest);
    }

    /**
     * Merges key by key, and keeps every key.
     *
     * @throws IllegalArgumentException if the two do not have the same measures
     */
    public KeyedMeasurements<K> merge(KeyedMeasurements<K> later) {
        return merge(later, Integer.MAX_VALUE);
    }

    /**
     * Merges key by key. Of the keys here, followed by the new ones of {@code later}, the first {@code maxKeys} are
     * kept, and the items of the rest go to {@link #other}.
     *
     * @throws IllegalArgumentException if {@code maxKeys} is below 1, or the two do not have the same measures
     */
    public KeyedMeasurements<K> merge(KeyedMeasurements<K> later, int maxKeys) {
        return KeyLimit.merge(
                List.of(byKey, later.byKey),
                other.merge(later.other),
                maxKeys,
                Measurements::merge,
                KeyedMeasurements::new);
    }

    @Override
    public boolean equals(@Nullable Object object) {
        return object instanceof KeyedMeasurements<?> those && byKey.equals(those.byKey) && other.equals(those.other);
    }

    @Override
    public int hashCode() {
        return 31 * byKey.hashCode() + other.hashCode();
    }

    @Override
    public String toString() {
        List<Map.Entry<K, Measurements>> entries = List.copyOf(byKey.entrySet());
        return "KeyedMeasurements[byKey={"
                + Excerpt.of(entries.size(), i -> entries.get(i).toString()) + "}, other=" + other + "]";
    }
}
