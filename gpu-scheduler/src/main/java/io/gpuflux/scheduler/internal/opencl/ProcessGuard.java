package io.gpuflux.scheduler.internal.opencl;

import com.sun.jna.Platform;
import io.gpuflux.scheduler.DeviceException;
import java.lang.System.Logger.Level;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Protects the process from the calls in which a runtime may start up or run its compiler.
 *
 * <p>Such a call may replace signal handlers, so a thread watches them for as long as one is in progress. And it crashes
 * if the process exits under it, since exit destroys the compiler's static data: so exit waits for the calls in
 * progress, and no more are let in after that.
 */
final class ProcessGuard {
    private static final System.Logger LOG = System.getLogger(ProcessGuard.class.getName());
    private static final long PATROL_NANOS = TimeUnit.MILLISECONDS.toNanos(1);
    private static final long WATCHER_IDLE_MILLIS = 500;
    private static final long EXIT_WAIT_NANOS = TimeUnit.SECONDS.toNanos(30);

    private final @Nullable SignalHandlers handlers = Platform.isWindows() ? null : new SignalHandlers();
    private int calls;
    private boolean watched;
    private boolean exiting;

    /** Has the JVM's exit wait for the calls in progress. */
    void holdExit() {
        try {
            Runtime.getRuntime().addShutdownHook(Daemons.thread("gpuflux-exit", this::awaitCalls));
        } catch (IllegalStateException e) {
            LOG.log(Level.DEBUG, "OpenCL was first used while the JVM was exiting", e);
        }
    }

    <T> T call(Supplier<T> action) {
        if (!enter()) {
            throw new DeviceException("the OpenCL compiler cannot be used, because the JVM is exiting");
        }
        try {
            return action.get();
        } finally {
            leave();
        }
    }

    /** Runs a clean-up, unless the JVM is exiting, which makes it needless. */
    void cleanUp(Runnable action) {
        if (enter()) {
            try {
                action.run();
            } finally {
                leave();
            }
        }
    }

    /** To be called, inside {@link #call}, when a runtime may have loaded its compiler. */
    void disarmCompilers() {
        if (handlers != null) {
            handlers.disarmLlvm();
        }
    }

    private synchronized boolean enter() {
        if (exiting) {
            return false;
        }
        SignalHandlers signals = handlers;
        if (signals != null) {
            signals.restore(calls > 0);
            if (!watched) {
                Daemons.thread("gpuflux-signals", () -> watch(signals)).start();
                watched = true;
            }
        }
        calls++;
        notifyAll();
        return true;
    }

    private synchronized void leave() {
        calls--;
        notifyAll();
        if (handlers != null) {
            handlers.restore(true);
        }
    }

    private void watch(SignalHandlers signals) {
        while (patrol(signals)) {
            LockSupport.parkNanos(PATROL_NANOS);
        }
    }

    /** Returns false once there has been nothing to watch for a while. */
    @SuppressWarnings("WaitNotInLoop") // waking early only ends the thread early, and the next call starts another
    private synchronized boolean patrol(SignalHandlers signals) {
        if (calls == 0) {
            try {
                wait(WATCHER_IDLE_MILLIS);
            } catch (InterruptedException e) {
                watched = false;
                return false;
            }
        }
        watched = calls > 0;
        if (watched) {
            signals.patrol();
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
    }
}
