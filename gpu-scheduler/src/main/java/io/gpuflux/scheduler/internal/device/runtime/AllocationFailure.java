package io.gpuflux.scheduler.internal.device.runtime;

import org.jspecify.annotations.Nullable;

/** The cause of a driver's failure for want of memory, which on a shared GPU other processes may hold. */
public final class AllocationFailure extends RuntimeException {
    private static final long serialVersionUID = 1L;

    public AllocationFailure() {
        super("The driver is out of memory", null, false, false);
    }

    /** Returns whether one is among a failure's causes. */
    public static boolean caused(@Nullable Throwable failure) {
        return failure != null && (failure instanceof AllocationFailure || caused(failure.getCause()));
    }
}
