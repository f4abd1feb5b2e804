package io.gpuflux.function;

import java.io.Serializable;

/**
 * A function of four columns of floats, for a kernel.
 */
@FunctionalInterface
public interface FloatMap4 extends Serializable {
    /** Maps one row. */
    float apply(float a, float b, float c, float d);
}
