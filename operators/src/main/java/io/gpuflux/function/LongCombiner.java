package io.gpuflux.function;

/**
 * Joins an item with the long that was computed from it. It runs on the host, so it may be any Java code.
 *
 * @param <T> the item
 * @param <R> what is emitted
 */
@FunctionalInterface
public interface LongCombiner<T, R> {
    /** Returns what to emit, never null. */
    R combine(T item, long result);
}
