package io.gpuflux.function;

/**
 * Reads a float from an item. It runs on the host, so it may be any Java code.
 *
 * @param <T> the item
 */
@FunctionalInterface
public interface ToFloatFunction<T> {
    /** Returns the item's value. */
    float applyAsFloat(T item);
}
