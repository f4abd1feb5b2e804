package io.gpuflux.scheduler.internal.dispatch;

import io.gpuflux.scheduler.DeviceException;
import io.gpuflux.scheduler.internal.backend.Device;
import io.gpuflux.scheduler.internal.backend.FallbackDevice.DirectRunner;
import io.gpuflux.scheduler.internal.plan.Result;
import io.gpuflux.scheduler.internal.support.Daemon;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * A thread that takes batches from one place's queue and runs them, with blocking calls. If the watchdog gives it up,
 * it no longer owns its batch: whatever it brings back is ignored, and it ends.
 */
final class Worker implements Device.Watch {
    private enum Phase {
        /** Not in a device's code, or past the driver's answer. There is no time limit. */
        FREE,
        /** Waiting for kernels or memory, or closing. */
        PREPARING,
        IN_DRIVER,
        GIVEN_UP
    }

    private final Monitor core;
    private final DeviceQueue place;
    private final Thread thread;

    // Only for this lane's thread.
    private Device.@Nullable Runner deviceLane;
    private @Nullable DirectRunner runner;

    // Guarded by the scheduler's lock.
    private Phase phase = Phase.FREE;
    private long phaseStart;
    private boolean reachedDriver;
    private boolean idle;
    private boolean takesWork = true;
    private @Nullable Job current;
    private long mark;

    private Worker(Monitor core, DeviceQueue place) {
        this.core = core;
        this.place = place;
        this.thread =
                new Daemon(place.isJvm() ? "jvm" : "device-" + place.info().id(), this::live);
    }

    /** Finds a lane for a batch that has been queued, unless all are busy. The caller holds the lock. */
    static void summon(Monitor core, DeviceQueue place, Effects effects) {
        Worker waiting = place.idle.poll();
        if (waiting != null) {
            waiting.idle = false;
            effects.add(waiting::wake);
        } else if (place.lanes < place.maxLanes) {
            Worker lane = new Worker(core, place);
            place.lanes++;
            core.lanes.add(lane);
            effects.add(lane::start);
        }
    }

    boolean isOnDevice() {
        return !place.isJvm();
    }

    void wake() {
        LockSupport.unpark(thread);
    }

    @Override
    public void started() {
        synchronized (core) {
            reachedDriver = true;
            enter(Phase.IN_DRIVER);
        }
    }

    @Override
    public boolean answered() {
        synchronized (core) {
            return enter(Phase.FREE);
        }
    }

    /** Gives this lane up if it is overdue. The caller holds the lock. */
    void check(Effects effects) {
        boolean inDriver = phase == Phase.IN_DRIVER;
        long limit =
                inDriver ? core.setup.timing().driver() : core.setup.timing().build();
        if ((!inDriver && phase != Phase.PREPARING) || core.now() - phaseStart <= limit) {
            return;
        }
        phase = Phase.GIVEN_UP;
        place.stuck++;
        stopTakingWork();
        core.lanes.remove(this);
        // This ends a wait for memory or for a build. Nothing ends a call into the driver.
        effects.add(thread::interrupt);
        Job job = current;
        if (job != null) {
            putDown(job);
            String what = inDriver ? "the driver did not answer" : "a batch did not get its kernels and memory";
            String message = what + " within " + Duration.ofNanos(limit).toMillis() + " ms";
            core.traffic.failed(job, place, new DeviceException(message), inDriver, true, effects);
        }
    }

    private void start() {
        try {
            if (!place.isJvm()) {
                core.watchdog.ensureRunning();
            }
            thread.start();
        } catch (OutOfMemoryError noThread) {
            core.locked(effects -> {
                stopTakingWork();
                core.lanes.remove(this);
                if (place.lanes == 0) {
                    core.traffic.starve(place, noThread, effects);
                }
            });
        }
    }

    private void live() {
        try {
            while (runNext()) {
                // A callback may have left the flag set, and it must not fail the next batch.
                Thread.interrupted();
            }
        } finally {
            end();
        }
    }

    /** Has a frame of its own, so that an idle lane holds on to no batch. */
    private boolean runNext() {
        Job job = take();
        if (job == null) {
            return false;
        }
        try {
            Result result = run(job);
            if (!(result instanceof Result.Flagged)) {
                finish(job, new Engine.Outcome(job.batch, result, null), true);
            } else if (answered()) {
                finish(job, reproduce(job), false);
            }
        } catch (Throwable thrown) {
            core.locked(effects -> {
                if (current != null) {
                    // A heap that has no room for the answer is no fault of the device's, and no other would fare
                    // better.
                    DeviceQueue culprit = phase == Phase.FREE && thrown instanceof OutOfMemoryError ? core.jvm : place;
                    putDown(job);
                    core.traffic.failed(job, culprit, thrown, reachedDriver, false, effects);
                }
            });
        }
        return true;
    }

    private @Nullable Job take() {
        long idleLimit = core.setup.timing().idle();
        long idleSince = core.now();
        while (true) {
            synchronized (core) {
                if (!takesWork || core.isDisposed()) {
                    return null;
                }
                Job job = place.queue.poll();
                if (job != null) {
                    pickUp(job);
                    return job;
                }
                if (core.now() - idleSince >= idleLimit) {
                    stopTakingWork();
                    return null;
                }
                if (!idle) {
                    idle = true;
                    place.idle.push(this);
                }
            }
            Thread.interrupted();
            LockSupport.parkNanos(this, idleLimit);
        }
    }

    private Result run(Job job) {
        if (place.isJvm()) {
            return runner().run(job.flow.plan, job.batch);
        }
        if (deviceLane == null) {
            deviceLane = place.device().newRunner();
        }
        return deviceLane.run(job.flow.plan, job.flow.tuning, job.batch, this);
    }

    private Engine.Outcome reproduce(Job job) {
        try {
            return new FailureSearch(job.flow.plan, runner()).outcome(job.batch);
        } catch (Throwable thrown) {
            return job.failedWith(Errors.onJvm(thrown));
        }
    }

    private DirectRunner runner() {
        if (runner == null) {
            runner = core.setup.fallback().newRunner();
        }
        return runner;
    }

    private void finish(Job job, Engine.Outcome outcome, boolean madeHere) {
        core.locked(effects -> {
            if (current == null) {
                return;
            }
            long nanos = putDown(job);
            place.health.succeeded();
            job.flow.on(place).ran();
            if (madeHere) {
                long weight = Profile.weight(job.batch);
                job.flow.profile.router(weight).record(place, weight, nanos);
            }
            core.traffic.succeeded(job, madeHere ? place : core.jvm, outcome, effects);
        });
    }

    private void end() {
        core.locked(effects -> {
            stopTakingWork();
            enter(Phase.PREPARING);
            if (place.queue.size() > 0) {
                summon(core, place, effects);
            }
        });
        try {
            Thread.interrupted();
            if (deviceLane != null) {
                deviceLane.close();
            }
        } catch (Throwable thrown) {
            core.journal.warnSparingly(place + " could not close a lane", thrown);
        }
        core.locked(effects -> {
            if (phase == Phase.GIVEN_UP) {
                place.stuck--;
            }
            core.lanes.remove(this);
            if (core.isDisposed()) {
                effects.add(core.watchdog::wake);
            }
        });
    }

    private void pickUp(Job job) {
        leaveIdle();
        current = job;
        reachedDriver = false;
        mark = place.startRun(core.now());
        enter(place.isJvm() ? Phase.FREE : Phase.PREPARING);
    }

    /** Returns what the run cost. */
    private long putDown(Job job) {
        current = null;
        enter(Phase.FREE);
        place.release(job);
        return place.stopRun(mark, core.now());
    }

    private boolean enter(Phase next) {
        if (phase == Phase.GIVEN_UP) {
            return false;
        }
        phase = next;
        phaseStart = core.now();
        return true;
    }

    private void stopTakingWork() {
        if (takesWork) {
            takesWork = false;
            place.lanes--;
            leaveIdle();
        }
    }

    private void leaveIdle() {
        if (idle) {
            idle = false;
            place.idle.remove(this);
        }
    }
}
