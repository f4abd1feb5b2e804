package io.gpuflux.function;

import java.io.Serializable;

/**
 * A function from a float to a double, for a kernel.
 */
@FunctionalInterface
public interface FloatToDoubleMap extends Serializable {
    /** Maps one value. */
    double apply(float x);
}
