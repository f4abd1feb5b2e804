package io.gpuflux.function;

import java.io.Serializable;

/**
 * A function from a float to a float, for a kernel.
 */
@FunctionalInterface
public interface FloatMap extends Serializable {
    /** Maps one value. */
    float apply(float x);
}
