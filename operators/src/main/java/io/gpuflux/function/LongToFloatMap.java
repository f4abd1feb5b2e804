package io.gpuflux.function;

import java.io.Serializable;

/**
 * A function from a long to a float, for a kernel.
 */
@FunctionalInterface
public interface LongToFloatMap extends Serializable {
    /** Maps one value. */
    float apply(long x);
}
