package io.gpuflux.function;

import java.io.Serializable;

/**
 * The double that a scan emits for a state, for a kernel.
 *
 * @param <S> the state, a record of primitives
 */
@FunctionalInterface
public interface DoubleScanOutput<S extends Record> extends Serializable {
    /** Returns the output of the state that a step has just made. */
    double apply(S state);
}
