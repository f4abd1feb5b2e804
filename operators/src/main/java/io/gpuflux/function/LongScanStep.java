package io.gpuflux.function;

import java.io.Serializable;

/**
 * A scan's step from one state and a long to the next state, for a kernel.
 *
 * @param <S> the state, a record of primitives
 */
@FunctionalInterface
public interface LongScanStep<S extends Record> extends Serializable {
    /** Returns the state after one value. */
    S apply(S state, long x);
}
