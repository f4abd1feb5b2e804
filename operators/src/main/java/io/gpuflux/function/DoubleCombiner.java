package io.gpuflux.function;

/**
 * Joins an item with the double that was computed from it. It runs on the host, so it may be any Java code.
 *
 * @param <T> the item
 * @param <R> what is emitted
 */
@FunctionalInterface
public interface DoubleCombiner<T, R> {
    /** Returns what to emit, never null. */
    R combine(T item, double result);
}
