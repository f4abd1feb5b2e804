package io.gpuflux.scheduler.internal.dispatch;

import io.gpuflux.scheduler.DeviceInfo;
import io.gpuflux.scheduler.internal.backend.Device;
import io.gpuflux.scheduler.internal.backend.FallbackDevice;
import io.gpuflux.scheduler.internal.backend.Meters;
import java.util.ArrayDeque;
import java.util.Objects;

/** Somewhere that batches run, a device or the JVM: its queue, its load and its counts. Guarded by the scheduler's lock. */
final class DeviceQueue {
    final int index;
    final Meters meters;
    final Runnable reset;
    final int maxLanes;
    final FairQueue queue = new FairQueue();
    final CircuitBreaker health = new CircuitBreaker();

    /** The lanes that wait for work. The last to finish goes first, as its caches are warm and the rest can end. */
    final ArrayDeque<Worker> idle = new ArrayDeque<>();

    /** The lanes that take work. */
    int lanes;

    /** The threads that were given up and have not come back. */
    int stuck;

    long batches;
    long failures;
    long retries;
    long fallbacks;
    long setAsides;

    private final Device device;
    private int held;
    private long backlog;
    private int running;
    private long sharedClock;
    private long sharedClockAt;

    DeviceQueue(int index, Device device) {
        this.index = index;
        this.device = device;
        this.meters = device.meters();
        this.reset = device::reset;
        this.maxLanes = device.traits().workers();
    }

    boolean isJvm() {
        return device instanceof FallbackDevice;
    }

    boolean isHost() {
        return device.traits().onHostCores();
    }

    Device device() {
        return device;
    }

    DeviceInfo info() {
        return Objects.requireNonNull(device.traits().info());
    }

    /** Tells its OpenCL contexts apart. It gets a new one, which has no kernels, each time that it is set aside. */
    long context() {
        return setAsides;
    }

    /** Whether so many threads are stuck in the driver that no more may be risked. */
    boolean isLost() {
        return stuck >= 2 * maxLanes;
    }

    /** Returns how many batches are queued or running. */
    int held() {
        return held;
    }

    /** Returns how long those batches are expected to keep the whole place busy, in nanoseconds. */
    long backlog() {
        return backlog;
    }

    void accept(Job job) {
        queue.add(job);
        held++;
        backlog += job.expectedNanos;
    }

    /** Forgets a batch that has left the queue or its lane. */
    void release(Job job) {
        backlog -= job.expectedNanos;
        held--;
    }

    /** Starts timing a run, and returns the mark that {@link #stopRun} needs. */
    long startRun(long now) {
        advance(now);
        running++;
        return isJvm() ? now : sharedClock;
    }

    /**
     * Returns the time for which a run had the whole place, which is comparable between places as a lane's wall time is
     * not. A JVM lane has one of the cores. A device's lanes wait for each other, so each moment is split among them.
     */
    long stopRun(long mark, long now) {
        advance(now);
        running--;
        return isJvm() ? (now - mark) / maxLanes : sharedClock - mark;
    }

    /** Returns how many times longer a lone batch takes than {@link #stopRun} says. */
    int latencyFactor() {
        return isJvm() ? maxLanes : 1;
    }

    private void advance(long now) {
        if (running > 0) {
            sharedClock += (now - sharedClockAt) / running;
        }
        sharedClockAt = now;
    }

    @Override
    public String toString() {
        return device.traits().label();
    }
}
