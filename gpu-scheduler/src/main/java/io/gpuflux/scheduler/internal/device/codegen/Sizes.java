package io.gpuflux.scheduler.internal.device.codegen;

/** The rules for sizes that the host and the kernels share. */
final class Sizes {
    /** The size of the widest vector, to which every column is aligned. */
    static final int ALIGNMENT = 128;

    /** The most bytes in one buffer, which keeps every index in a kernel and in a host view within an int. */
    static final long LARGEST_BUFFER = 1L << 30;

    private Sizes() {}
}
