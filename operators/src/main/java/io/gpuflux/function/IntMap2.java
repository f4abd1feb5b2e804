package io.gpuflux.function;

import java.io.Serializable;

/**
 * A function of two columns of ints, for a kernel.
 */
@FunctionalInterface
public interface IntMap2 extends Serializable {
    /** Maps one row. */
    int apply(int a, int b);
}
