package io.gpuflux.function;

import java.io.Serializable;

/**
 * A test of a long and its position within its array, for a kernel.
 */
@FunctionalInterface
public interface LongIndexedFilter extends Serializable {
    /** Returns whether to keep a value. */
    boolean test(long x, int index);
}
