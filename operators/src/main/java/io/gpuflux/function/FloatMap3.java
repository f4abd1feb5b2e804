package io.gpuflux.function;

import java.io.Serializable;

/**
 * A function of three columns of floats, for a kernel.
 */
@FunctionalInterface
public interface FloatMap3 extends Serializable {
    /** Maps one row. */
    float apply(float a, float b, float c);
}
