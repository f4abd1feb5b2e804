package io.gpuflux.function;

import java.io.Serializable;

/**
 * A test of a double and its position within its array, for a kernel.
 */
@FunctionalInterface
public interface DoubleIndexedFilter extends Serializable {
    /** Returns whether to keep a value. */
    boolean test(double x, int index);
}
