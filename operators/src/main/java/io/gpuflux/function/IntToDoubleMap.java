package io.gpuflux.function;

import java.io.Serializable;

/**
 * A function from an int to a double, for a kernel.
 */
@FunctionalInterface
public interface IntToDoubleMap extends Serializable {
    /** Maps one value. */
    double apply(int x);
}
