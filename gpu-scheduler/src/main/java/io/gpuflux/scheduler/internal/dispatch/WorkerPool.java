package io.gpuflux.scheduler.internal.dispatch;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.gpuflux.scheduler.DeviceException;
import io.gpuflux.scheduler.Tuning;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The workers of one device, and what each is doing. They start when there is work, and end when idle for long. */
final class WorkerPool {
    enum Phase {
        /** Idle, or running code that cannot hang. */
        UNTIMED,
        /** Waiting for kernels or memory. */
        PREPARING,
        IN_DRIVER,
        CLOSING
    }

    /** How long a batch waits for a device's compiler, if the fallback could run it. Most first launches take less. */
    static final long HELD_UP_NANOS = Duration.ofMillis(250).toNanos();

    private static final class Status {
        Phase phase = Phase.UNTIMED;
        long since;
        boolean reachedDriver;
        boolean cold;
        long mark;

        @Nullable
        Job job;
    }

    final DeviceQueue queue;

    private final Monitor monitor;
    private final Coordinator coordinator;

    /** The workers that have neither ended nor been abandoned. */
    private final Map<Worker, Status> workers = new LinkedHashMap<>();

    private final Set<Worker> abandoned = new HashSet<>();

    /** The last to finish goes first, as its caches are warm and the rest can end. */
    private final Deque<Worker> idle = new ArrayDeque<>();

    /** The workers that are not closing. */
    private int active;

    /** The workers that have a batch of a kind that has never run here. */
    private int coldRuns;

    WorkerPool(Monitor monitor, Coordinator coordinator, DeviceQueue queue) {
        this.monitor = monitor;
        this.coordinator = coordinator;
        this.queue = queue;
    }

    boolean isEmpty() {
        return workers.isEmpty();
    }

    /** Wakes or starts a worker for a batch that has been queued, unless all are busy. */
    void signal(Tuning tuning) {
        if (!idle.isEmpty()) {
            coordinator.defer(idle.pop()::wake);
        } else if (active < Math.max(queue.traits.workers(), queue.traits.workers(tuning))) {
            Worker worker = new Worker(monitor, queue.device);
            workers.put(worker, new Status());
            enter(worker, Phase.UNTIMED);
            active++;
            coordinator.defer(worker::start);
        }
    }

    void wakeAll() {
        workers.keySet().forEach(worker -> coordinator.defer(worker::wake));
    }

    /** Makes up for any start or wake-up that a full heap has lost. */
    void revive() {
        active = (int) workers.values().stream()
                .filter(status -> status.phase != Phase.CLOSING)
                .count();
        workers.keySet().forEach(worker -> coordinator.defer(worker::start));
        wakeAll();
    }

    /** Gives a worker the next batch, or lists it as idle. */
    Worker.@Nullable Task take(Worker worker) {
        Status status = workers.get(worker);
        if (status == null) {
            return null;
        }
        if (status.job != null) {
            // The heap had no room for its last outcome, so that stream has been failed.
            putDown(worker, status, status.job);
        } else if (status.phase != Phase.UNTIMED) {
            // Its last batch was taken back.
            enter(worker, Phase.UNTIMED);
        }
        idle.remove(worker);
        Job job = nextJob();
        if (job == null) {
            idle.push(worker);
            return null;
        }
        status.cold = !isWarm(job.channel);
        coldRuns += status.cold ? 1 : 0;
        status.job = job;
        status.reachedDriver = false;
        status.mark = queue.startRun(coordinator.now());
        enter(worker, queue.traits.canHang() ? Phase.PREPARING : Phase.UNTIMED);
        return new Worker.Task(job.channel.plan, job.channel.tuning, job.batch);
    }

    /**
     * A first run may compile. While one does, warm streams go first, and the last worker is kept for them, even if none is
     * open: a stream that serves one request is there only for a moment.
     */
    @Nullable
    Job nextJob() {
        Job warm = coldRuns == 0 ? null : queue.jobs.poll(channel -> isWarm(channel) && mayRunAnother(channel));
        boolean kept = coldRuns >= Math.max(1, queue.traits.workers() - 1);
        return warm != null || (kept && queue.builds.anyWarm()) ? warm : queue.jobs.poll(this::mayRunAnother);
    }

    private boolean isWarm(ChannelState channel) {
        return queue.builds.entry(channel.profile).warm;
    }

    /** A channel that is at its tuning's limit is taken up again by the worker that ends one of its batches. */
    private boolean mayRunAnother(ChannelState channel) {
        return queue.isFallback
                || channel.tuning.workers().isEmpty()
                || workers.values().stream()
                                .filter(status -> status.job != null && status.job.channel.equals(channel))
                                .count()
                        < queue.traits.workers(channel.tuning);
    }

    /** Whether a worker that found nothing to do should wait for more. */
    boolean keeps(Worker worker) {
        Status status = workers.get(worker);
        return status != null
                && !coordinator.isDisposed()
                && coordinator.now() - status.since < monitor.setup.timing().idle();
    }

    /** Returns false if the worker has been abandoned. */
    boolean enter(Worker worker, Phase phase) {
        Status status = workers.get(worker);
        if (status != null) {
            status.phase = phase;
            status.since = coordinator.now();
            status.reachedDriver |= phase == Phase.IN_DRIVER;
        }
        return status != null;
    }

    /** Stops timing a worker. Returns false if it has been abandoned, or its batch taken back. */
    boolean answered(Worker worker) {
        return enter(worker, Phase.UNTIMED) && Objects.requireNonNull(workers.get(worker)).job != null;
    }

    /** Ends a worker's batch. If the device flagged it, then the outcome is the fallback's. */
    void succeeded(Worker worker, Engine.Outcome outcome, boolean flagged) {
        Status status = workers.get(worker);
        if (status != null && status.job != null) {
            Job job = status.job;
            long nanos = putDown(worker, status, job);
            if (!flagged) {
                job.router.record(queue, job.weight, nanos);
            }
            coordinator.succeeded(job, queue, outcome, flagged);
            if (status.cold && queue.jobs.size() > 1) {
                // The worker that was kept for warm streams may take this one's batches now.
                signal(Tuning.defaults());
            }
        }
    }

    void failed(Worker worker, Throwable thrown) {
        Status status = workers.get(worker);
        if (status != null && status.job != null) {
            Job job = status.job;
            // A full heap, or an answer that is too large for one, is no fault of the device's, and no other would fare
            // better.
            OutOfMemoryError full = status.phase == Phase.UNTIMED && thrown instanceof OutOfMemoryError error
                    ? error
                    : Errors.fullHeap(thrown);
            putDown(worker, status, job);
            if (queue.isFallback) {
                coordinator.fail(job, Errors.inJava(thrown));
            } else if (full != null) {
                coordinator.fail(job, Errors.inJava(full));
            } else {
                coordinator.retry(job, queue, thrown, status.reachedDriver, false);
            }
        }
    }

    /** Gives a worker no more batches. Another takes its place if one was queued just now. */
    void retire(Worker worker) {
        Status status = workers.get(worker);
        if (status != null && status.phase != Phase.CLOSING) {
            enter(worker, Phase.CLOSING);
            active--;
            idle.remove(worker);
        }
        if (queue.jobs.size() > 0) {
            signal(Tuning.defaults());
        }
    }

    void ended(Worker worker) {
        workers.remove(worker);
        queue.stuck -= abandoned.remove(worker) ? 1 : 0;
        if (coordinator.isDisposed()) {
            coordinator.defer(monitor.watchdog::wake);
        }
    }

    /** Fails the queue if no worker is left to run it. */
    void neverStarted(Worker worker, Throwable thrown) {
        if (workers.remove(worker) != null && --active == 0) {
            queue.drain()
                    .forEach(job ->
                            coordinator.fail(job, new IllegalStateException("No thread could be started", thrown)));
        }
    }

    /**
     * Returns all the device's batches, to be routed again, if its compiler has kept one waiting. Their workers go on, so
     * that what they compile is there for later batches, but their answers are ignored.
     */
    List<Job> takeBackIfHeldUp() {
        boolean compiling = queue.device.nanosSinceCompiling() < HELD_UP_NANOS;
        queue.heldUp = compiling && (queue.heldUp || workers.values().stream().anyMatch(this::hasWaited));
        if (!queue.heldUp) {
            return List.of();
        }
        List<Job> jobs = new ArrayList<>();
        for (Status status : workers.values()) {
            if (status.job != null && status.phase != Phase.UNTIMED) {
                jobs.add(status.job);
                release(status, status.job);
            }
        }
        jobs.addAll(queue.drain());
        return jobs;
    }

    private boolean hasWaited(Status status) {
        return status.job != null && coordinator.now() - status.job.queuedAt > HELD_UP_NANOS;
    }

    void abandonOverdue() {
        Setup.Timing timing = monitor.setup.timing();
        new LinkedHashMap<>(workers).forEach((worker, status) -> {
            // A launch that compiles, or waits for another that does, has a build's time and is no sign of a hang.
            boolean onlyRuns = status.phase == Phase.IN_DRIVER && queue.device.nanosSinceCompiling() > timing.driver();
            long limit = onlyRuns ? timing.driver() : timing.build();
            if (status.phase != Phase.UNTIMED && coordinator.now() - status.since > limit) {
                abandon(worker, status, Duration.ofNanos(limit));
            }
        });
    }

    private void abandon(Worker worker, Status status, Duration limit) {
        abandoned.add(worker);
        workers.remove(worker);
        queue.stuck++;
        // This ends a wait for memory or for a build. Nothing ends a call into the driver.
        coordinator.defer(worker.thread::interrupt);
        Job job = status.job;
        active -= status.phase == Phase.CLOSING ? 0 : 1;
        if (job != null) {
            putDown(worker, status, job);
            boolean inDriver = status.phase == Phase.IN_DRIVER;
            String what = inDriver ? "the driver did not answer" : "a batch did not get its kernels and memory";
            coordinator.retry(
                    job, queue, new DeviceException(what + " within " + limit.toMillis() + " ms"), inDriver, true);
        }
    }

    /** Returns what the run cost. */
    private long putDown(Worker worker, Status status, Job job) {
        enter(worker, Phase.UNTIMED);
        return release(status, job);
    }

    @CanIgnoreReturnValue
    private long release(Status status, Job job) {
        status.job = null;
        coldRuns -= status.cold ? 1 : 0;
        queue.release(job);
        return queue.stopRun(status.mark, coordinator.now());
    }
}
