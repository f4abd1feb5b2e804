package io.gpuflux.function;

import java.io.Serializable;

/**
 * A test of a float, for a kernel.
 */
@FunctionalInterface
public interface FloatFilter extends Serializable {
    /** Returns whether to keep a value. */
    boolean test(float x);
}
