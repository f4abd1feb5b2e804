package io.gpuflux.scheduler.internal.device.opencl;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import com.sun.jna.Platform;
import io.gpuflux.scheduler.DeviceException;
import io.gpuflux.scheduler.internal.support.Daemon;
import io.gpuflux.scheduler.internal.support.FullHeap;
import java.lang.System.Logger.Level;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Protects the process from the calls in which a runtime may start up or run its compiler.
 *
 * <p>Such a call may replace signal handlers, so a thread watches them for as long as one is in progress. And it crashes
 * if the process exits under it, since exit destroys the compiler's static data: so a shutdown hook waits for the calls
 * in progress, and holds back new ones. If the JVM is still there a while after that, it is waiting for a hook of the
 * application's, which may be draining a scheduler; so then the calls that work depends on are let in again.
 *
 * <p>The thread and the hook go soon after the last call, since either would keep this class loader.
 */
final class ProcessGuard {
    private static final System.Logger LOG = System.getLogger(ProcessGuard.class.getName());
    private static final long PATROL_NANOS = TimeUnit.MILLISECONDS.toNanos(1);
    private static final long WATCHER_IDLE_MILLIS = 500;
    private static final long EXIT_WAIT_NANOS = TimeUnit.SECONDS.toNanos(30);
    private static final long EXIT_GRACE_NANOS = TimeUnit.SECONDS.toNanos(1);

    private final @Nullable SignalHandlers handlers = Platform.isWindows() ? null : new SignalHandlers();

    @GuardedBy("this")
    private int calls;

    @GuardedBy("this")
    private boolean watched;

    @GuardedBy("this")
    private @Nullable Thread hook;

    @GuardedBy("this")
    private boolean exiting;

    @GuardedBy("this")
    private boolean hookEnded;

    @GuardedBy("this")
    private long hookEndedAt;

    /** Makes a call that work depends on. */
    <T> T call(Supplier<T> action) {
        synchronized (this) {
            standGuard();
            awaitAdmission();
            enter();
        }
        try {
            return action.get();
        } finally {
            leave();
        }
    }

    /** Makes a call that only tidies up or saves, unless the JVM is exiting. */
    void unlessExiting(Runnable action) {
        synchronized (this) {
            standGuard();
            if (exiting) {
                return;
            }
            enter();
        }
        try {
            action.run();
        } finally {
            leave();
        }
    }

    /** To be called before the first build of a runtime that compiles with the process's LLVM. */
    void disarmCompilers() {
        SignalHandlers signals = handlers;
        if (signals != null) {
            call(() -> {
                signals.disarmLlvm();
                return true;
            });
        }
    }

    private synchronized void awaitAdmission() {
        try {
            while (exiting && !(hookEnded && System.nanoTime() - hookEndedAt > EXIT_GRACE_NANOS)) {
                TimeUnit.NANOSECONDS.timedWait(this, EXIT_GRACE_NANOS / 10);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new DeviceException("interrupted while the JVM was exiting", e);
        }
    }

    /** Starts the thread and adds the hook, unless they are there. */
    private synchronized void standGuard() {
        if (!watched) {
            Daemon.of("signals", this::watch).start();
            watched = true;
        }
        if (hook == null && !exiting) {
            Thread fresh = Daemon.of("exit", this::awaitCalls);
            try {
                Runtime.getRuntime().addShutdownHook(fresh);
                hook = fresh;
            } catch (IllegalStateException alreadyExiting) {
                awaitCalls();
            }
        }
    }

    private synchronized void standDown() {
        watched = false;
        try {
            if (hook != null) {
                Runtime.getRuntime().removeShutdownHook(hook);
            }
        } catch (IllegalStateException alreadyExiting) {
            LOG.log(Level.DEBUG, "The JVM is exiting, so the hook runs", alreadyExiting);
        }
        hook = null;
    }

    private synchronized void enter() {
        // The thread may have ended while this call waited to be let in.
        standGuard();
        if (handlers != null) {
            handlers.restore();
        }
        calls++;
        notifyAll();
    }

    private synchronized void leave() {
        calls--;
        notifyAll();
        if (handlers != null) {
            handlers.restore();
        }
    }

    private void watch() {
        boolean watching = true;
        while (watching) {
            LockSupport.parkNanos(PATROL_NANOS);
            try {
                watching = patrol();
            } catch (VirtualMachineError full) {
                FullHeap.pause();
            }
        }
    }

    /** Returns false once there has been nothing to watch for a while. */
    @SuppressWarnings("WaitNotInLoop") // waking early only ends the thread early, and the next call starts another
    private synchronized boolean patrol() {
        if (calls == 0) {
            try {
                wait(WATCHER_IDLE_MILLIS);
            } catch (InterruptedException e) {
                LOG.log(Level.DEBUG, "The thread that watches signal handlers was interrupted", e);
            }
        }
        if (calls == 0) {
            standDown();
        } else if (handlers != null) {
            handlers.patrol();
        }
        return watched;
    }

    private synchronized void awaitCalls() {
        exiting = true;
        long deadline = System.nanoTime() + EXIT_WAIT_NANOS;
        try {
            while (calls > 0 && deadline - System.nanoTime() > 0) {
                TimeUnit.NANOSECONDS.timedWait(this, deadline - System.nanoTime());
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        hookEnded = true;
        hookEndedAt = System.nanoTime();
    }
}
