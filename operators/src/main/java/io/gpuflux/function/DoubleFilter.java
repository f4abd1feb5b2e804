package io.gpuflux.function;

import java.io.Serializable;

/**
 * A test of a double, for a kernel.
 */
@FunctionalInterface
public interface DoubleFilter extends Serializable {
    /** Returns whether to keep a value. */
    boolean test(double x);
}
