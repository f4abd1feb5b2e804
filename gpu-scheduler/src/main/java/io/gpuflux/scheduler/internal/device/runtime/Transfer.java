package io.gpuflux.scheduler.internal.device.runtime;

/** How data gets between the host and a device. */
public enum Transfer {
    /** The device works in the host's memory, and nothing is moved. If a probe shows otherwise, {@link #PLAIN} is used. */
    SHARED,
    /** Through page-locked memory, mapped once, which a GPU copies at the bus's full speed. */
    PINNED,
    /** Through ordinary host memory, with nothing mapped. */
    PLAIN
}
