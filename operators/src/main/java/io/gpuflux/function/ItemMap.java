package io.gpuflux.function;

import java.io.Serializable;

/**
 * A function from an item to a double, for a kernel.
 *
 * @param <T> the type of the items
 */
@FunctionalInterface
public interface ItemMap<T> extends Serializable {
    /** Returns the item's number. */
    double apply(T item);
}
