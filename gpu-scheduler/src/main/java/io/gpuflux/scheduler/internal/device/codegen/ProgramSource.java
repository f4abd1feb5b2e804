package io.gpuflux.scheduler.internal.device.codegen;

import java.util.List;
import java.util.Map;
import java.util.Objects;

/** A plan's OpenCL C. It has a kernel for every form that a batch may take, so that a plan is built once. */
public record ProgramSource(String text, Map<Role, Kernel> kernels) {
    /**
     * What a kernel is for.
     *
     * @param counting whether it counts histograms, which only the last pass can
     */
    public record Role(int pass, int width, boolean counting, Part part) {}

    /** The kernels of one pass, in the order in which they run. */
    public enum Part {
        /** Sums the carries of a merge product. */
        CARRY,
        /** Multiplies by the matrix, where a recurrence follows. Otherwise the body's kernel does that. */
        SUMS,
        /** Runs a recurrence. */
        SCAN,
        BODY
    }

    /** A kernel's name, and those of its parameters in order. */
    public record Kernel(String name, List<String> parameters) {}

    public Kernel kernel(Role role) {
        return Objects.requireNonNull(kernels.get(role));
    }
}
