package io.gpuflux.scheduler.internal.device.runtime;

import io.gpuflux.scheduler.DeviceException;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;

/**
 * Takes turns at PoCL's compiler, of which the process has one. Any thread may use it.
 *
 * <p>PoCL compiles in a build, again at a kernel's first launch, and again when a binary is fetched. During the last two
 * it lets no other kernel start, even while it only waits for a build. Waiting here instead holds up nobody, and lets
 * dispatch tell a device that compiles from one that hangs.
 */
public final class SharedCompiler {
    private static final ReentrantLock TURN = new ReentrantLock(true);

    private static volatile boolean used;
    private static volatile long lastEnd;

    private SharedCompiler() {}

    /** Whether a platform, or a device's driver, with this name is PoCL. */
    public static boolean serves(String name) {
        return name.startsWith("Portable Computing Language");
    }

    public static <T> T call(Supplier<T> compiling) {
        try {
            TURN.lockInterruptibly();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new DeviceException("interrupted while waiting for the compiler", e);
        }
        try {
            return compiling.get();
        } finally {
            lastEnd = System.nanoTime();
            used = true;
            TURN.unlock();
        }
    }

    /** Returns 0 while it is in use. */
    public static long nanosSinceUse() {
        return TURN.isLocked() ? 0 : used ? System.nanoTime() - lastEnd : Long.MAX_VALUE;
    }
}
