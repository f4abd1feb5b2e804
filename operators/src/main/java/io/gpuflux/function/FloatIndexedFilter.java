package io.gpuflux.function;

import java.io.Serializable;

/**
 * A test of a float and its position within its array, for a kernel.
 */
@FunctionalInterface
public interface FloatIndexedFilter extends Serializable {
    /** Returns whether to keep a value. */
    boolean test(float x, int index);
}
