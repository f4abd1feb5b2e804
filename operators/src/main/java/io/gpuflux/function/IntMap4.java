package io.gpuflux.function;

import java.io.Serializable;

/**
 * A function of four columns of ints, for a kernel.
 */
@FunctionalInterface
public interface IntMap4 extends Serializable {
    /** Maps one row. */
    int apply(int a, int b, int c, int d);
}
