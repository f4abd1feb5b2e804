package io.gpuflux.function;

import java.io.Serializable;

/**
 * A function of a float and its position within its array, for a kernel.
 */
@FunctionalInterface
public interface FloatIndexedMap extends Serializable {
    /** Maps one value. */
    float apply(float x, int index);
}
