package io.gpuflux.function;

import java.io.Serializable;

/**
 * A test of an int and its position within its array, for a kernel.
 */
@FunctionalInterface
public interface IntIndexedFilter extends Serializable {
    /** Returns whether to keep a value. */
    boolean test(int x, int index);
}
