package io.gpuflux.bench;

import java.util.function.Consumer;

/** One way of doing a workload, set up and ready to run. */
interface Contender extends AutoCloseable {
    /** Does all the work once, from heap arrays to results on the heap. */
    void run(Consumer<Object> results);

    /** Returns where the work ran, if that can vary. */
    default String note() {
        return "";
    }

    @Override
    default void close() {}
}
