package io.gpuflux.function;

import java.io.Serializable;

/**
 * A function from a double to a double, for a kernel.
 */
@FunctionalInterface
public interface DoubleMap extends Serializable {
    /** Maps one value. */
    double apply(double x);
}
