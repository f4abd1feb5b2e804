package io.gpuflux.scheduler.internal.opencl;

/** Device memory that a {@link Run} holds, to be passed to its kernels. It is valid until the run closes. */
public sealed interface Buffer permits Block {}
