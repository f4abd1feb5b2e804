package io.gpuflux.function;

import java.io.Serializable;

/**
 * A function from a double to a long, for a kernel.
 */
@FunctionalInterface
public interface DoubleToLongMap extends Serializable {
    /** Maps one value. */
    long apply(double x);
}
