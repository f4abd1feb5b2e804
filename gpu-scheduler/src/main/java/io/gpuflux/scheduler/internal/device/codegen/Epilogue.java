package io.gpuflux.scheduler.internal.device.codegen;

import java.util.Map;

/** The end of a kernel: the code that puts what a body has computed somewhere, and the memory that this needs. */
interface Epilogue {
    /** Returns a word for the kernel's name. */
    String kind();

    /** Returns the code that runs for each vector of rows, after the body. */
    String row(BodyWriter kernel);

    /** Returns the code before the loop over rows. It may also add parameters to the kernel. */
    default String open(BodyWriter kernel) {
        return "";
    }

    default String close(BodyWriter kernel) {
        return "";
    }

    /** Returns the sizes of its scratch buffers, by name. Epilogues that give the same name share a buffer. */
    default Map<String, Long> scratch(BatchLayout batch) {
        return Map.of();
    }
}
