package io.gpuflux.function;

import java.io.Serializable;

/**
 * A function of four columns of longs, for a kernel.
 */
@FunctionalInterface
public interface LongMap4 extends Serializable {
    /** Maps one row. */
    long apply(long a, long b, long c, long d);
}
