package io.gpuflux.function;

import java.io.Serializable;

/**
 * A test of a long, for a kernel.
 */
@FunctionalInterface
public interface LongFilter extends Serializable {
    /** Returns whether to keep a value. */
    boolean test(long x);
}
