package io.gpuflux.function;

import java.io.Serializable;

/**
 * A function of two columns of floats, for a kernel.
 */
@FunctionalInterface
public interface FloatMap2 extends Serializable {
    /** Maps one row. */
    float apply(float a, float b);
}
