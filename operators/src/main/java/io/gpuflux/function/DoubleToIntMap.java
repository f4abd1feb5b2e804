package io.gpuflux.function;

import java.io.Serializable;

/**
 * A function from a double to an int, for a kernel.
 */
@FunctionalInterface
public interface DoubleToIntMap extends Serializable {
    /** Maps one value. */
    int apply(double x);
}
