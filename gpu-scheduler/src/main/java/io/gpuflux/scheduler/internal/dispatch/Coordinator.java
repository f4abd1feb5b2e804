package io.gpuflux.scheduler.internal.dispatch;

import io.gpuflux.scheduler.Backend;
import io.gpuflux.scheduler.DeviceException;
import io.gpuflux.scheduler.internal.backend.UnfitException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Sends each batch to a place, and to another when that one fails. Every method is called with the scheduler's lock
 * held, and leaves what may not be done under it in {@link Effects}.
 */
final class Coordinator {
    private final Monitor core;
    private final boolean mayUseJvm;
    private int waiting;

    Coordinator(Monitor core) {
        this.core = core;
        this.mayUseJvm = core.setup.backend() == Backend.AUTO || core.setup.backend() == Backend.JVM;
    }

    boolean mayUseJvm() {
        return mayUseJvm;
    }

    /** Returns how many batches wait for a build. */
    int waiting() {
        return waiting;
    }

    void route(Job job, Effects effects) {
        ChannelState flow = job.flow;
        if (flow.closed) {
            return;
        }
        if (flow.refusal != null) {
            deliver(job, job.failedWith(flow.refusal), effects);
            return;
        }
        long weight = Profile.weight(job.batch);
        Router router = flow.profile.router(weight);
        if (mayUseJvm && (core.devices.isEmpty() || !router.isWorthADevice(core.jvm, weight))) {
            enqueue(job, core.jvm, effects);
            return;
        }
        long now = core.now();
        List<DeviceQueue> healthy = new ArrayList<>(core.places.size());
        List<DeviceQueue> aside = new ArrayList<>(0);
        boolean building = false;
        boolean worthWaiting = false;
        for (DeviceQueue place : core.devices) {
            boolean isAside = place.health.isAside(now, place.held() > 0);
            if (place.isLost() || !job.mayRunOn(place) || (isAside && mayUseJvm)) {
                continue;
            }
            Readiness readiness = flow.on(place);
            if (readiness.claimBuild(now)) {
                effects.add(() -> build(flow, place, readiness));
            }
            building |= readiness.isBuilding();
            worthWaiting |= readiness.isBuilding() && !place.health.isSuspect();
            if (readiness.isReady()) {
                (isAside ? aside : healthy).add(place);
            }
        }
        // After a failure the JVM is the last resort; otherwise it is one more place.
        if (mayUseJvm && (job.failure == null || healthy.isEmpty())) {
            healthy.add(core.jvm);
        }
        if (job.failedOn != null && healthy.contains(job.failedOn)) {
            enqueue(job, job.failedOn, effects);
        } else if (!healthy.isEmpty()) {
            enqueue(job, router.choose(healthy, weight), effects);
        } else if (worthWaiting || (building && aside.isEmpty())) {
            flow.waiting.add(job);
            waiting++;
        } else if (!aside.isEmpty()) {
            enqueue(job, router.choose(aside, weight), effects);
        } else {
            deliver(job, job.failedWith(whyNowhere(job)), effects);
        }
    }

    /** Ends a batch whose result was made in a place. */
    void succeeded(Job job, DeviceQueue place, Engine.Outcome outcome, Effects effects) {
        place.batches++;
        deliver(job, outcome, effects);
    }

    /**
     * Runs a batch again after a place has failed it.
     *
     * @param inDriver whether it had its kernels and memory. If not, the plan is to blame, and not the device
     */
    void failed(Job job, DeviceQueue place, Throwable thrown, boolean inDriver, boolean timedOut, Effects effects) {
        if (place.isJvm()) {
            deliver(job, job.failedWith(Errors.onJvm(thrown)), effects);
            return;
        }
        RuntimeException reason = Errors.onDevice(place.info(), thrown);
        if (thrown instanceof UnfitException) {
            job.strike(place, Job.ATTEMPTS, reason);
            if (Errors.isBadTuning(thrown)) {
                job.flow.refusal = reason;
            }
            route(job, effects);
            return;
        }
        if (!inDriver && !timedOut && job.context != place.context()) {
            // It was waiting when another batch had the context replaced. That says nothing about it or the device.
            route(job, effects);
            return;
        }
        // A timeout is slow to find, so it leaves one more attempt at most.
        job.strike(place, timedOut ? Job.ATTEMPTS - 1 : 1, reason);
        place.failures++;
        boolean setAside = inDriver && place.health.failed(timedOut, core.now());
        if (setAside) {
            place.setAsides++;
            effects.add(place.reset);
            core.journal.warnSparingly(place + " is set aside, and will be tried again later", reason);
        } else if (!inDriver && job.flow.on(place).isReady()) {
            job.flow.profile.setBuilt(place, false);
            job.flow.on(place).failed(timedOut, reason, core.now());
        }
        if (setAside || timedOut) {
            reroute(place, effects);
        }
        route(job, effects);
    }

    /** Routes a place's queue afresh. */
    void reroute(DeviceQueue place, Effects effects) {
        List<Job> jobs = place.queue.removeAll();
        jobs.forEach(place::release);
        jobs.forEach(job -> route(job, effects));
    }

    /** Fails a place's queue, because no thread can be had to run it. */
    void starve(DeviceQueue place, Throwable thrown, Effects effects) {
        for (Job job : place.queue.removeAll()) {
            place.release(job);
            deliver(job, job.failedWith(new IllegalStateException("No thread could be started", thrown)), effects);
        }
    }

    /** Drops a channel's batches that have not started, and the outcomes of those that have. */
    void close(ChannelState flow) {
        flow.closed = true;
        takeWaiting(flow);
        for (DeviceQueue place : core.places) {
            place.queue.remove(flow).forEach(place::release);
        }
    }

    private void enqueue(Job job, DeviceQueue place, Effects effects) {
        DeviceQueue failedOn = job.failedOn;
        if (failedOn != null) {
            job.failedOn = null;
            failedOn.retries++;
            if (failedOn.index != place.index) {
                failedOn.fallbacks++;
                core.journal.warnSparingly(
                        failedOn + " could not run a batch. " + place + " takes it over",
                        Objects.requireNonNull(job.failure));
            }
        }
        long weight = Profile.weight(job.batch);
        job.expectedNanos = job.flow.profile.router(weight).expectedNanos(place, weight);
        job.context = place.context();
        place.accept(job);
        Worker.summon(core, place, effects);
    }

    private static void deliver(Job job, Engine.Outcome outcome, Effects effects) {
        if (!job.flow.closed) {
            effects.add(() -> job.done.accept(outcome));
        }
    }

    private RuntimeException whyNowhere(Job job) {
        if (job.failure != null) {
            return job.failure;
        }
        for (DeviceQueue place : core.devices) {
            RuntimeException failure = job.flow.on(place).failure();
            if (failure != null) {
                return failure;
            }
        }
        DeviceQueue lost = core.devices.get(0);
        return new DeviceException(lost + " has stopped answering: " + lost.stuck + " threads are stuck in its driver");
    }

    /** Runs outside the lock. */
    @SuppressWarnings("FutureReturnValueIgnored")
    private void build(ChannelState flow, DeviceQueue place, Readiness readiness) {
        core.builds
                .start(place, flow.plan, flow.tuning)
                .whenComplete((ignored, thrown) -> core.locked(effects -> {
                    if (readiness.context == place.context()) {
                        built(flow, place, thrown);
                    }
                    takeWaiting(flow).forEach(job -> route(job, effects));
                }));
    }

    private void built(ChannelState flow, DeviceQueue place, @Nullable Throwable thrown) {
        if (thrown == null) {
            flow.profile.setBuilt(place, true);
            flow.on(place).built();
        } else if (!core.isDisposed()) {
            RuntimeException reason = Errors.onDevice(place.info(), thrown);
            boolean hopeless = thrown instanceof UnfitException || thrown instanceof BuildTable.TimedOut;
            flow.on(place).failed(hopeless, reason, core.now());
            if (Errors.isBadTuning(thrown)) {
                flow.refusal = reason;
            } else {
                place.failures += thrown instanceof UnfitException ? 0 : 1;
                core.journal.warnSparingly(place + " could not build a stream's kernels", reason);
            }
        }
    }

    private List<Job> takeWaiting(ChannelState flow) {
        List<Job> jobs = List.copyOf(flow.waiting);
        flow.waiting.clear();
        waiting -= jobs.size();
        return jobs;
    }
}
