package io.gpuflux.scheduler.internal.dispatch;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.gpuflux.scheduler.Tuning;
import io.gpuflux.scheduler.internal.backend.Device;
import io.gpuflux.scheduler.internal.backend.UnfitException;
import io.gpuflux.scheduler.internal.plan.Plan;
import io.gpuflux.scheduler.internal.support.TaskQueue;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;
import reactor.core.scheduler.Schedulers;

/** Asks devices for builds, and sees to it that each ends. It is part of the {@link Coordinator}'s guarded state. */
final class Builds {
    private static final int ASKING_THREADS = 2;

    private final Monitor monitor;
    private final Coordinator coordinator;

    /** Asking generates source, which a non-blocking thread must not do. */
    private final TaskQueue askers = new TaskQueue("prepare", ASKING_THREADS);

    Builds(Monitor monitor, Coordinator coordinator) {
        this.monitor = monitor;
        this.coordinator = coordinator;
    }

    /** Returns a future that fails only if no other device may stand in. */
    @CanIgnoreReturnValue
    @SuppressWarnings("FutureReturnValueIgnored")
    CompletableFuture<?> start(DeviceQueue queue, Plan plan, Tuning tuning, Profile profile) {
        BuildTable.Build build = queue.builds.start(profile, coordinator.now());
        Executor asker = Schedulers.isInNonBlockingThread() ? askers : Runnable::run;
        coordinator.defer(() -> CompletableFuture.completedFuture(queue.device)
                .thenComposeAsync(
                        device -> {
                            monitor.watchdog.keepRunning();
                            return device.prepare(plan, tuning);
                        },
                        asker)
                .whenComplete((value, thrown) ->
                        report(queue, build, value instanceof Device.Code code ? code : null, thrown)));
        return build.end;
    }

    /** Ends the builds that are past their time limit, or after disposal all of them. */
    void expire() {
        if (coordinator.isDisposed()) {
            askers.clear();
        }
        Duration limit = Duration.ofNanos(monitor.setup.timing().build());
        for (DeviceQueue queue : coordinator.queues) {
            for (BuildTable.Build build : queue.builds.running()) {
                if (coordinator.isDisposed() || coordinator.now() - build.timedFrom > limit.toNanos()) {
                    end(
                            queue,
                            build,
                            null,
                            new TimeoutException("a build did not end within " + limit.toMillis() + " ms"));
                }
            }
        }
    }

    /** Ends the builds whose request or answer a full heap may have lost. The next batch asks again. */
    void giveUpStartedBy(long time, VirtualMachineError cause) {
        for (DeviceQueue queue : coordinator.queues) {
            for (BuildTable.Build build : queue.builds.unanswered()) {
                if (build.start - time <= 0) {
                    queue.builds.forget(build);
                    coordinator.defer(() -> build.end.completeExceptionally(Errors.inJava(cause)));
                }
            }
        }
        coordinator.routeWaiting();
    }

    /** Runs on whichever thread the device answered on, where a future would swallow what it threw. */
    private void report(
            DeviceQueue queue, BuildTable.Build build, Device.@Nullable Code code, @Nullable Throwable thrown) {
        try {
            monitor.update(locked -> end(queue, build, code, thrown == null ? null : Errors.ofBuild(thrown)));
        } catch (VirtualMachineError full) {
            monitor.dropWork(full, false);
        }
    }

    private void end(
            DeviceQueue queue, BuildTable.Build build, Device.@Nullable Code code, @Nullable Throwable thrown) {
        if (!queue.builds.end(build, code, thrown, coordinator.now())) {
            return;
        }
        if (queue.isFallback && thrown == null) {
            build.profile.builtOnFallback = true;
        }
        RuntimeException error = thrown == null ? null : failed(queue, build, thrown);
        coordinator.defer(
                error == null ? () -> build.end.complete(null) : () -> build.end.completeExceptionally(error));
        coordinator.routeWaiting();
    }

    /** Returns the error for whoever asked for the build, or null if the fallback will stand in. */
    private @Nullable RuntimeException failed(DeviceQueue queue, BuildTable.Build build, Throwable thrown) {
        if (coordinator.isDisposed()) {
            return Errors.disposed();
        }
        RuntimeException reason = Errors.onDevice(queue.traits, thrown);
        if (queue.isFallback) {
            return reason;
        }
        if (Errors.isBadTuning(thrown)) {
            coordinator.channels.list().stream()
                    .filter(channel -> channel.profile.equals(build.profile))
                    .forEach(channel -> channel.refusal = reason);
            return reason;
        }
        if (queue.builds.isCurrent(build)) {
            queue.failures += thrown instanceof UnfitException || Errors.fullHeap(thrown) != null ? 0 : 1;
            monitor.log.warn(queue + " could not build a stream's kernels", reason);
        }
        return monitor.setup.mayFallBack() ? null : reason;
    }
}
