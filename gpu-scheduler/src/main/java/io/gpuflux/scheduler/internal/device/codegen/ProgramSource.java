package io.gpuflux.scheduler.internal.device.codegen;

import java.util.Map;
import java.util.Objects;

/** A plan's OpenCL C. It has a kernel for every form that a batch may take, so that a plan is built once. */
public record ProgramSource(String text, Map<Role, String> names) {
    /**
     * What a kernel is for.
     *
     * @param pass the index of its body
     * @param carry whether it is the launch that prepares a merge product, which has no sink of its own
     */
    public record Role(int pass, int width, OutputForm sink, boolean carry) {}

    public String kernel(int pass, int width, OutputForm sink) {
        return Objects.requireNonNull(names.get(new Role(pass, width, sink, false)));
    }

    public String carryKernel(int pass, int width) {
        return Objects.requireNonNull(names.get(new Role(pass, width, OutputForm.VECTORS, true)));
    }
}
