package io.gpuflux.histogram;

import io.gpuflux.internal.histogram.KeyedSnapshot;
import java.util.Map;

/**
 * An immutable histogram for each key, and one for the samples of all keys past a limit. Two are equal when they have
 * the same keys, in any order, with equal histograms.
 *
 * @param <K> the type of the keys
 */
public sealed interface KeyedHistograms<K> permits KeyedSnapshot {
    /** Returns histograms with no keys and no samples, from which to start merging. */
    static <K> KeyedHistograms<K> empty(Bins bins) {
        return new KeyedSnapshot<>(Map.of(), Histogram.empty(bins));
    }

    /** Returns each key's histogram, unmodifiable, in the order in which the keys were first seen. */
    Map<K, Histogram> byKey();

    /** Returns the histogram of the samples whose keys came after the limit was reached. It may be empty. */
    Histogram other();

    /**
     * Merges key by key. Of the keys here, followed by the new ones of {@code later}, the first {@code maxKeys} are
     * kept, and the samples of the rest go to {@link #other}.
     *
     * @throws IllegalArgumentException if {@code maxKeys} is below 1, or {@link Histogram#merge} refuses the bins
     */
    KeyedHistograms<K> merge(KeyedHistograms<K> later, int maxKeys);
}
