package io.gpuflux.function;

import java.io.Serializable;

/**
 * A function from an int to a long, for a kernel.
 */
@FunctionalInterface
public interface IntToLongMap extends Serializable {
    /** Maps one value. */
    long apply(int x);
}
