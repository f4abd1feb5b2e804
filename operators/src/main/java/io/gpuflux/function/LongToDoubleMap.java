package io.gpuflux.function;

import java.io.Serializable;

/**
 * A function from a long to a double, for a kernel.
 */
@FunctionalInterface
public interface LongToDoubleMap extends Serializable {
    /** Maps one value. */
    double apply(long x);
}
