package io.gpuflux.bench;

import java.util.function.Consumer;

/** One way of doing a workload, with its data made. */
interface Contender extends AutoCloseable {
    /** A result that may come out of order, and on any thread. */
    record Numbered(int index, Object result) {}

    /** How many batches a scheduler has run in each place. */
    record Batches(long onDevices, long onJvm) {}

    /** Does what an application does once, as it starts, whatever it will compute: gpuflux makes its scheduler. */
    default void start() {}

    /** Does all the work once, from heap arrays to results on the heap. */
    void run(Consumer<Object> results);

    default Batches batches() {
        return new Batches(0, 0);
    }

    @Override
    default void close() {}
}
