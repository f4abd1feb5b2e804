package io.gpuflux.scheduler;

import org.jspecify.annotations.Nullable;

/**
 * A device could not be found or could not do its work, and there was nowhere else to run it. The message names the
 * device and the OpenCL error; for a failed build it also carries the driver's log and the source.
 */
public final class DeviceException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    /** Makes an exception with no cause. */
    public DeviceException(String message) {
        super(message);
    }

    /** Makes an exception with a cause. */
    public DeviceException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
