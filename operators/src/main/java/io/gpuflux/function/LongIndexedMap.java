package io.gpuflux.function;

import java.io.Serializable;

/**
 * A function of a long and its position within its array, for a kernel.
 */
@FunctionalInterface
public interface LongIndexedMap extends Serializable {
    /** Maps one value. */
    long apply(long x, int index);
}
