package io.gpuflux.function;

import java.io.Serializable;

/**
 * A function from a float to a long, for a kernel.
 */
@FunctionalInterface
public interface FloatToLongMap extends Serializable {
    /** Maps one value. */
    long apply(float x);
}
