package io.gpuflux.function;

import java.io.Serializable;

/**
 * A function from a double to a float, for a kernel.
 */
@FunctionalInterface
public interface DoubleToFloatMap extends Serializable {
    /** Maps one value. */
    float apply(double x);
}
