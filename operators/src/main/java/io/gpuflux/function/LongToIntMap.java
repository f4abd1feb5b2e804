package io.gpuflux.function;

import java.io.Serializable;

/**
 * A function from a long to an int, for a kernel.
 */
@FunctionalInterface
public interface LongToIntMap extends Serializable {
    /** Maps one value. */
    int apply(long x);
}
