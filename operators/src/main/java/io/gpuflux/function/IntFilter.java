package io.gpuflux.function;

import java.io.Serializable;

/**
 * A test of an int, for a kernel.
 */
@FunctionalInterface
public interface IntFilter extends Serializable {
    /** Returns whether to keep a value. */
    boolean test(int x);
}
