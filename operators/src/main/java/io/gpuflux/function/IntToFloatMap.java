package io.gpuflux.function;

import java.io.Serializable;

/**
 * A function from an int to a float, for a kernel.
 */
@FunctionalInterface
public interface IntToFloatMap extends Serializable {
    /** Maps one value. */
    float apply(int x);
}
