package io.gpuflux.internal.aggregate;

import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.BinaryOperator;
import java.util.function.Function;
import java.util.function.ToLongFunction;

/**
 * Takes a window's value apart into its series, and puts it together again. Windows are merged series by series, so
 * that no step depends on the number of keys. A value without keys is all {@code other}.
 *
 * @param byKey the series of a value's keys, in the order in which the keys were first seen
 * @param other the series that the keys past the limit share
 * @param join makes a value, which may keep the map
 * @param merge merges an earlier and a later series, and changes neither
 * @param bytes estimates the heap that a series takes, in constant time
 */
public record Breakdown<V, K, S>(
        int maxKeys,
        Function<V, Map<K, S>> byKey,
        Function<V, S> other,
        BiFunction<Map<K, S>, S, V> join,
        BinaryOperator<S> merge,
        ToLongFunction<S> bytes) {
    public static <V> Breakdown<V, ?, V> withoutKeys(BinaryOperator<V> merge, ToLongFunction<V> bytes) {
        return new Breakdown<V, Object, V>(0, value -> Map.of(), value -> value, (none, all) -> all, merge, bytes);
    }
}
