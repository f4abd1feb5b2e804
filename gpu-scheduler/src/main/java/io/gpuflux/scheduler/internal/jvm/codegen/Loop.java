package io.gpuflux.scheduler.internal.jvm.codegen;

import io.gpuflux.scheduler.internal.plan.Batch;
import org.jspecify.annotations.Nullable;

/** The generated code that runs one body over every row of some pieces. It has no state. */
public interface Loop {

    /**
     * Runs over the pieces in order.
     *
     *
     * @param outputs takes each piece's array, if the loop makes arrays. A map writes to one that is already there
     */
    void run(Pass pass, Batch input, @Nullable Object[] outputs);
}
