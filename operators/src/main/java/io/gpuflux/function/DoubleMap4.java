package io.gpuflux.function;

import java.io.Serializable;

/**
 * A function of four columns of doubles, for a kernel.
 */
@FunctionalInterface
public interface DoubleMap4 extends Serializable {
    /** Maps one row. */
    double apply(double a, double b, double c, double d);
}
