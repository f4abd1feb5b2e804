package io.gpuflux.scheduler.internal.kernels;

import java.util.Map;
import java.util.Objects;

/** A plan's OpenCL C. It has a kernel for every form that a batch may take, so that a plan is built once. */
record Source(String text, Map<Role, String> names) {
    /**
     * What a kernel is for.
     *
     * @param pass the index of its body
     * @param carry whether it is the launch that prepares a merge product, which has no sink of its own
     */
    record Role(int pass, int width, Sink sink, boolean carry) {}

    String kernel(int pass, int width, Sink sink) {
        return Objects.requireNonNull(names.get(new Role(pass, width, sink, false)));
    }

    String carryKernel(int pass, int width) {
        return Objects.requireNonNull(names.get(new Role(pass, width, Sink.VECTORS, true)));
    }
}
