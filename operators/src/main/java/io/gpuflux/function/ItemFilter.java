package io.gpuflux.function;

import java.io.Serializable;

/**
 * A test of an item, for a kernel.
 *
 * @param <T> the type of the items
 */
@FunctionalInterface
public interface ItemFilter<T> extends Serializable {
    /** Returns whether to keep an item. */
    boolean test(T item);
}
