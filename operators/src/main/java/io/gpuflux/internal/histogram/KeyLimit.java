package io.gpuflux.internal.histogram;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.BinaryOperator;

/** The rule that the first so many keys are kept, and that the rest share one series. */
public final class KeyLimit {
    public static final int DEFAULT = 2000;

    private KeyLimit() {}

    public static int require(int maxKeys) {
        if (maxKeys < 1) {
            throw new IllegalArgumentException("maxKeys must be at least 1, but is " + maxKeys);
        }
        return maxKeys;
    }

    /** Merges some maps in order, and joins the kept keys with the series of all others, which starts as {@code other}. */
    public static <K, S, V> V merge(
            List<Map<K, S>> parts, S other, int maxKeys, BinaryOperator<S> merge, BiFunction<Map<K, S>, S, V> join) {
        require(maxKeys);
        S rest = other;
        Map<K, S> merged = new LinkedHashMap<>();
        for (Map<K, S> part : parts) {
            for (Map.Entry<K, S> entry : part.entrySet()) {
                if (merged.size() < maxKeys || merged.containsKey(entry.getKey())) {
                    merged.merge(entry.getKey(), entry.getValue(), merge);
                } else {
                    rest = merge.apply(rest, entry.getValue());
                }
            }
        }
        return join.apply(merged, rest);
    }
}
