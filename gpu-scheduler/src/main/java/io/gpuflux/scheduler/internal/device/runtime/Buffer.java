package io.gpuflux.scheduler.internal.device.runtime;

/** Device memory that a {@link DeviceRun} holds, to be passed to its kernels. It is valid until the run closes. */
public sealed interface Buffer permits Allocation {}
