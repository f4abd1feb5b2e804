package io.gpuflux.scheduler.internal.dispatch;

import io.gpuflux.scheduler.Tuning;
import io.gpuflux.scheduler.internal.backend.Device;
import io.gpuflux.scheduler.internal.backend.UnfitException;
import io.gpuflux.scheduler.internal.plan.Plan;
import io.gpuflux.scheduler.internal.support.Daemon;
import java.time.Duration;
import java.util.IdentityHashMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;
import reactor.core.scheduler.Schedulers;

/** Asks devices for builds, and sees to it that every one of them ends, if only by a timeout or by disposal. */
final class BuildTable {
    /** A build that was given up. */
    static final class TimedOut extends TimeoutException {
        private static final long serialVersionUID = 1L;

        TimedOut(long nanos) {
            super("a build did not end within " + Duration.ofNanos(nanos).toMillis() + " ms");
        }
    }

    private final Monitor core;

    /** Guarded by the scheduler's lock. */
    private final IdentityHashMap<CompletableFuture<@Nullable Void>, Long> startTimes = new IdentityHashMap<>();

    BuildTable(Monitor core) {
        this.core = core;
    }

    /** Returns a build's end. A failure is what the device threw, with no wrapper. Not to be called under the lock. */
    CompletableFuture<@Nullable Void> start(DeviceQueue place, Plan plan, Tuning tuning) {
        CompletableFuture<@Nullable Void> build = new CompletableFuture<>();
        synchronized (core) {
            if (core.isDisposed()) {
                return CompletableFuture.failedFuture(Errors.disposed());
            }
            startTimes.put(build, core.now());
        }
        try {
            core.watchdog.ensureRunning();
            Runnable ask = () -> ask(place.device(), plan, tuning, build);
            if (Schedulers.isInNonBlockingThread()) {
                // Asking generates source, and takes an executor's lock.
                new Daemon("prepare", ask).start();
            } else {
                ask.run();
            }
        } catch (OutOfMemoryError noThread) {
            end(build, noThread);
        }
        return build;
    }

    /** The caller holds the lock. */
    boolean isEmpty() {
        return startTimes.isEmpty();
    }

    /** Fails the builds that are overdue, or all of them after disposal. The caller holds the lock. */
    void expire(Effects effects) {
        long limit = core.setup.timing().build();
        long now = core.now();
        startTimes.forEach((build, start) -> {
            if (core.isDisposed()) {
                effects.add(() -> end(build, Errors.disposed()));
            } else if (now - start > limit) {
                effects.add(() -> end(build, new TimedOut(limit)));
            }
        });
    }

    @SuppressWarnings("FutureReturnValueIgnored")
    private void ask(Device device, Plan plan, Tuning tuning, CompletableFuture<@Nullable Void> build) {
        try {
            device.prepare(plan, tuning).whenComplete((ignored, thrown) -> end(build, thrown));
        } catch (Throwable thrown) {
            end(build, thrown);
        }
    }

    private void end(CompletableFuture<@Nullable Void> build, @Nullable Throwable thrown) {
        synchronized (core) {
            startTimes.remove(build);
        }
        if (thrown == null) {
            build.complete(null);
        } else {
            Throwable cause = Errors.unwrap(thrown);
            build.completeExceptionally(
                    cause instanceof IllegalArgumentException badTuning ? new UnfitException(badTuning) : cause);
        }
    }
}
