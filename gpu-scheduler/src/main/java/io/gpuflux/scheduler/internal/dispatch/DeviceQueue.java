package io.gpuflux.scheduler.internal.dispatch;

import io.gpuflux.scheduler.internal.backend.Device;
import io.gpuflux.scheduler.internal.backend.FallbackDevice;
import io.gpuflux.scheduler.internal.backend.Traits;
import java.util.List;

/** One device as dispatch sees it: the batches queued for it, its load, its health, its builds and its counts. */
final class DeviceQueue {
    final Device device;
    final Traits traits;

    /** Whether this is the last resort, whose failures are final. */
    final boolean isFallback;

    final FairQueue jobs = new FairQueue();
    final CircuitBreaker breaker = new CircuitBreaker();
    final BuildTable builds = new BuildTable();

    /** The workers that were abandoned in the driver and have not come back. */
    int stuck;

    /** Its compiler has kept a batch waiting, and is still at work, so batches that can go to the fallback do. */
    boolean heldUp;

    long batches;
    long failures;
    long retries;
    long fallbacks;

    /** The device is reset each time that it is set aside. */
    long resets;

    private long clears;
    private int held;
    private long backlog;
    private int running;

    /** The time that each running batch has had, as under processor sharing: it slows as more of them run. */
    private long virtualTime;

    private long advancedAt;

    DeviceQueue(Device device) {
        this.device = device;
        traits = device.traits();
        isFallback = device instanceof FallbackDevice;
    }

    /** Whether so many threads are stuck in the driver that no more may be risked. */
    boolean isLost() {
        return stuck >= 2 * traits.workers();
    }

    /** Returns how many batches are queued or running. */
    int held() {
        return held;
    }

    /** Returns how long those batches are expected to keep the whole device busy, in nanoseconds. */
    long backlog() {
        return backlog;
    }

    void accept(Job job) {
        job.clears = clears;
        jobs.add(job);
        held++;
        backlog += job.expectedNanos;
    }

    /** Forgets a batch that has left the queue or its worker. */
    void release(Job job) {
        if (job.clears == clears) {
            backlog -= job.expectedNanos;
            held--;
        }
    }

    /** Forgets all its batches, the running ones too. It allocates nothing. */
    void clear() {
        jobs.clear();
        clears++;
        held = 0;
        backlog = 0;
    }

    /** Empties the queue, and returns what was in it. */
    List<Job> drain() {
        List<Job> drained = jobs.removeAll();
        drained.forEach(this::release);
        return drained;
    }

    /** Starts timing a run, and returns the mark that {@link #stopRun} needs. */
    long startRun(long now) {
        advance(now);
        running++;
        return virtualTime;
    }

    /** Returns a run's share of the whole device's time. Unlike wall time, that can be compared between devices. */
    long stopRun(long mark, long now) {
        advance(now);
        running--;
        return virtualTime - mark;
    }

    /** Returns how many times longer a lone batch takes than {@link #stopRun} says. */
    int latencyFactor() {
        return traits.corePerWorker() ? traits.workers() : 1;
    }

    private void advance(long now) {
        if (running > 0) {
            virtualTime += (now - advancedAt) / Math.max(running, latencyFactor());
        }
        advancedAt = now;
    }

    @Override
    public String toString() {
        return traits.label();
    }
}
