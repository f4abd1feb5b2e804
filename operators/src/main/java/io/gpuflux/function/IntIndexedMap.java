package io.gpuflux.function;

import java.io.Serializable;

/**
 * A function of an int and its position within its array, for a kernel.
 */
@FunctionalInterface
public interface IntIndexedMap extends Serializable {
    /** Maps one value. */
    int apply(int x, int index);
}
