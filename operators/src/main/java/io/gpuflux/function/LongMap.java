package io.gpuflux.function;

import java.io.Serializable;

/**
 * A function from a long to a long, for a kernel.
 */
@FunctionalInterface
public interface LongMap extends Serializable {
    /** Maps one value. */
    long apply(long x);
}
