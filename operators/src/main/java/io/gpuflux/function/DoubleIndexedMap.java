package io.gpuflux.function;

import java.io.Serializable;

/**
 * A function of a double and its position within its array, for a kernel.
 */
@FunctionalInterface
public interface DoubleIndexedMap extends Serializable {
    /** Maps one value. */
    double apply(double x, int index);
}
