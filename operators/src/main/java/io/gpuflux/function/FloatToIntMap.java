package io.gpuflux.function;

import java.io.Serializable;

/**
 * A function from a float to an int, for a kernel.
 */
@FunctionalInterface
public interface FloatToIntMap extends Serializable {
    /** Maps one value. */
    int apply(float x);
}
