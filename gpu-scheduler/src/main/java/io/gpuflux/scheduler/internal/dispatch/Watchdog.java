package io.gpuflux.scheduler.internal.dispatch;

import io.gpuflux.scheduler.internal.support.Daemon;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * The thread that gives up on overdue lanes and builds, has pools trimmed, writes the log, and frees the devices after
 * disposal. It runs only while there is something to watch. Until the end it never calls a driver, which might hang.
 */
final class Watchdog {
    private static final long SHORTEST_NAP = Duration.ofMillis(1).toNanos();
    private static final long LONGEST_NAP = Duration.ofSeconds(1).toNanos();

    /** The first trim after a run marks its memory as idle, and the second frees it. */
    private static final int TRIMS_TO_EMPTY = 2;

    private final Monitor core;
    private final CompletableFuture<@Nullable Void> lanesEnded = new CompletableFuture<>();
    private final CompletableFuture<@Nullable Void> freed = new CompletableFuture<>();

    // Guarded by the scheduler's lock.
    private @Nullable Thread thread;
    private final @Nullable Thread[] trimmers;
    private int trimsOwed;
    private long lastTrim;

    Watchdog(Monitor core) {
        this.core = core;
        this.trimmers = new Thread[core.setup.devices().size()];
        this.lastTrim = core.now();
    }

    /** Completes when the scheduler is disposed and each lane has ended or been given up. */
    CompletableFuture<@Nullable Void> lanesEnded() {
        return lanesEnded;
    }

    /** Completes when the scheduler is disposed and everything is freed. */
    CompletableFuture<@Nullable Void> freed() {
        return freed;
    }

    void ensureRunning() {
        synchronized (core) {
            if (thread == null) {
                Thread fresh = new Daemon("watchdog", this::watch);
                fresh.start();
                thread = fresh;
            }
        }
    }

    /** Never throws: if no thread can be started, the next call tries again. */
    void wake() {
        synchronized (core) {
            try {
                ensureRunning();
            } catch (OutOfMemoryError noThread) {
                return;
            }
            LockSupport.unpark(thread);
        }
    }

    /** Makes one round. */
    void patrol() {
        core.locked(effects -> {
            List.copyOf(core.lanes).forEach(lane -> lane.check(effects));
            core.builds.expire(effects);
            trimIfDue(effects);
        });
    }

    private void watch() {
        Setup.Timing timing = core.setup.timing();
        long nap = Math.max(SHORTEST_NAP, Math.min(LONGEST_NAP, Math.min(timing.driver(), timing.idle()) / 4));
        boolean disposed = false;
        while (!disposed) {
            survive(this::patrol);
            survive(core.journal::flush);
            synchronized (core) {
                disposed = core.isDisposed() && core.lanes.isEmpty();
                if (!core.isDisposed() && !hasWork()) {
                    thread = null;
                    return;
                }
            }
            if (!disposed) {
                Thread.interrupted();
                LockSupport.parkNanos(this, nap);
            }
        }
        lanesEnded.complete(null);
        core.devices.forEach(place -> survive(place.device()::close));
        survive(core.journal::flush);
        freed.complete(null);
    }

    private boolean hasWork() {
        return trimsOwed > 0 || hasDeviceLanes() || !core.builds.isEmpty() || !core.journal.isEmpty();
    }

    private boolean hasDeviceLanes() {
        return core.lanes.stream().anyMatch(Worker::isOnDevice);
    }

    private void trimIfDue(Effects effects) {
        if (hasDeviceLanes()) {
            trimsOwed = TRIMS_TO_EMPTY;
        }
        long now = core.now();
        if (trimsOwed == 0
                || core.isDisposed()
                || now - lastTrim < core.setup.timing().idle() / 3) {
            return;
        }
        lastTrim = now;
        boolean all = true;
        for (DeviceQueue place : core.devices) {
            Thread earlier = trimmers[place.index];
            if (earlier == null || !earlier.isAlive()) {
                Thread trimmer = new Daemon("trim", () -> survive(place.device()::trim));
                trimmers[place.index] = trimmer;
                effects.add(trimmer::start);
            } else {
                all = false;
            }
        }
        if (all) {
            trimsOwed--;
        }
    }

    private void survive(Runnable chore) {
        try {
            chore.run();
        } catch (Throwable thrown) {
            core.journal.warnSparingly("The scheduler's housekeeping failed", thrown);
        }
    }
}
