package io.gpuflux.function;

import java.io.Serializable;

/**
 * The long that a scan emits for a state, for a kernel.
 *
 * @param <S> the state, a record of primitives
 */
@FunctionalInterface
public interface LongScanOutput<S extends Record> extends Serializable {
    /** Returns the output of the state that a step has just made. */
    long apply(S state);
}
