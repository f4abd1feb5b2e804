package io.gpuflux.function;

import java.io.Serializable;

/**
 * A function of two columns of longs, for a kernel.
 */
@FunctionalInterface
public interface LongMap2 extends Serializable {
    /** Maps one row. */
    long apply(long a, long b);
}
