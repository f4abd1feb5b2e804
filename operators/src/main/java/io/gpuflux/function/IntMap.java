package io.gpuflux.function;

import java.io.Serializable;

/**
 * A function from an int to an int, for a kernel.
 */
@FunctionalInterface
public interface IntMap extends Serializable {
    /** Maps one value. */
    int apply(int x);
}
