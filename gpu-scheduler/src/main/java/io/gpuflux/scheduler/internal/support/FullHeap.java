package io.gpuflux.scheduler.internal.support;

import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * What a thread can still do when the heap is full.
 *
 * <p>Any allocation may then throw, a lambda's too. Code that must go on catches {@link VirtualMachineError}, since the
 * JDK wraps some of these failures in an {@link InternalError}, and calls only what allocates nothing.
 */
public final class FullHeap {
    /** Enough for an exception, and for a subscriber to do something about it. */
    private static final int ROOM_BYTES = 1 << 17;

    /** Each failed allocation costs a full collection, which stops the threads that might free something. */
    private static final long PAUSE_NANOS = 20_000_000;

    /** The JIT would remove an allocation that goes nowhere. */
    @SuppressWarnings("unused")
    private static volatile byte @Nullable [] probe;

    private FullHeap() {}

    /** Throws an {@link OutOfMemoryError} unless there is room to signal an error. */
    public static void requireRoom() {
        probe = new byte[ROOM_BYTES];
        probe = null;
    }

    /** Waits before another attempt. Only gpuflux's own threads may: another might be the one that has to make room. */
    public static void pause() {
        Thread.interrupted();
        LockSupport.parkNanos(PAUSE_NANOS);
    }

    /** Repeats a step, which must be safe to repeat, until the heap has room for it. Only for gpuflux's own threads. */
    public static void retry(Runnable step) {
        while (true) {
            try {
                step.run();
                return;
            } catch (VirtualMachineError full) {
                pause();
            }
        }
    }
}
