package io.gpuflux.scheduler.internal.dispatch;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.gpuflux.scheduler.internal.support.Daemon;
import io.gpuflux.scheduler.internal.support.RecordCaches;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * The scheduler's one timer: a thread that gives up on overdue workers and builds, has pools trimmed, writes the log,
 * recovers from a full heap, and frees the devices after disposal. It runs only while a stream is open or there is something
 * else to watch. Until the end it never calls a
 * driver, which might hang. Its lock may be taken under the scheduler's, and never the other way round.
 */
final class Watchdog {
    private static final long SHORTEST_NAP = Duration.ofMillis(1).toNanos();
    private static final long LONGEST_NAP = Duration.ofSeconds(1).toNanos();
    private static final String FAILED = "The scheduler's housekeeping failed";

    /** Completes when the scheduler is disposed and each worker has ended or been abandoned. */
    final CompletableFuture<@Nullable Void> workersEnded = new CompletableFuture<>();

    /** Completes when the scheduler is disposed and everything is freed. */
    final CompletableFuture<@Nullable Void> freed = new CompletableFuture<>();

    private final Monitor monitor;
    private final Setup setup;

    @GuardedBy("this")
    private @Nullable Thread thread;

    /** Keeps the thread from ending if work has come since it last looked. */
    private volatile boolean wanted;

    Watchdog(Monitor monitor, Setup setup) {
        this.monitor = monitor;
        this.setup = setup;
    }

    /** Never throws: if no thread can be started, the next call tries again. */
    void keepRunning() {
        if (!wanted) {
            start();
        }
    }

    /** Never throws, and allocates nothing if the thread is there. */
    synchronized void wake() {
        start();
        LockSupport.unpark(thread);
    }

    private synchronized void start() {
        try {
            if (thread == null) {
                Thread fresh = Daemon.of("watchdog", this::watch);
                fresh.start();
                thread = fresh;
            }
            wanted = true;
        } catch (VirtualMachineError noThread) {
            wanted = false;
        }
    }

    private void watch() {
        Setup.Timing timing = setup.timing();
        long nap = Math.max(SHORTEST_NAP, Math.min(LONGEST_NAP, Math.min(timing.driver(), timing.idle()) / 4));
        while (true) {
            long nanos = nap;
            try {
                if (!makeRound()) {
                    return;
                }
                nanos = monitor.call(Coordinator::needsCloseWatch) ? Math.min(nap, WorkerPool.HELD_UP_NANOS / 2) : nap;
            } catch (VirtualMachineError full) {
                monitor.dropWork(full, false);
            }
            Thread.interrupted();
            if (!monitor.recovery.isWanted()) {
                LockSupport.parkNanos(this, nanos);
            }
        }
    }

    /** Returns false if the thread is to end. */
    private boolean makeRound() {
        RateLimitedLog log = monitor.log;
        monitor.recovery.runIfWanted();
        log.runOrWarn(() -> monitor.update(Coordinator::patrol), FAILED);
        log.runOrWarn(log::flush, FAILED);
        if (!monitor.call(Coordinator::hasStopped)) {
            return monitor.call(Coordinator::needsWatchdog) || !mayEnd();
        }
        if (!freed.isDone()) {
            workersEnded.complete(null);
            setup.all().forEach(device -> log.runOrWarn(device::close, FAILED));
            log.runOrWarn(log::flush, FAILED);
            RecordCaches.clear();
            freed.complete(null);
        }
        return monitor.recovery.isWanted();
    }

    private synchronized boolean mayEnd() {
        thread = wanted ? thread : null;
        wanted = false;
        return thread == null;
    }
}
