package io.gpuflux.scheduler.internal.device.runtime;

/** How data gets between the host and a device. */
public enum Transfer {
    /** The device works in the host's memory, and nothing is moved. If a probe shows otherwise, {@link #PLAIN} is used. */
    SHARED,
    /**
     * An integrated GPU works in the host's memory. Each range is still written and read, onto itself: that costs no copy,
     * and lets the driver see to its caches, or to any copy that it keeps.
     */
    UNIFIED,
    /** Through page-locked memory, mapped once, which a GPU copies at the bus's full speed. */
    PINNED,
    /** Through ordinary host memory, with nothing mapped. */
    PLAIN;

    /** Whether the host's side of a batch is memory of its own. */
    public boolean stages() {
        return this == PINNED || this == PLAIN;
    }
}
