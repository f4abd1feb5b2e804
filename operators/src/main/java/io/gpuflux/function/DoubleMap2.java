package io.gpuflux.function;

import java.io.Serializable;

/**
 * A function of two columns of doubles, for a kernel.
 */
@FunctionalInterface
public interface DoubleMap2 extends Serializable {
    /** Maps one row. */
    double apply(double a, double b);
}
