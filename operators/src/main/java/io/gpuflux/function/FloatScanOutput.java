package io.gpuflux.function;

import java.io.Serializable;

/**
 * The float that a scan emits for a state, for a kernel.
 *
 * @param <S> the state, a record of primitives
 */
@FunctionalInterface
public interface FloatScanOutput<S extends Record> extends Serializable {
    /** Returns the output of the state that a step has just made. */
    float apply(S state);
}
