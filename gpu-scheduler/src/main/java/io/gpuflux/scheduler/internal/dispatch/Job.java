package io.gpuflux.scheduler.internal.dispatch;

import io.gpuflux.scheduler.internal.plan.Batch;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A batch on its way to an outcome. It is in one queue or with one worker at a time. */
final class Job {
    /** How often a batch may fail on one device: enough to set the device aside, and once more in a new context. */
    static final int ATTEMPTS = CircuitBreaker.FAILURES_IN_A_ROW + 1;

    final ChannelState channel;
    final Batch batch;
    final Consumer<Engine.Outcome> done;

    /** The size that its cost is scaled by. Even an empty array costs something. */
    final long weight;

    final Router router;

    /** What it adds to its queue's backlog, in nanoseconds. */
    long expectedNanos;

    long queuedAt;

    /** How often its device had been reset when it was queued. */
    long resets;

    /** How often its queue had been cleared by then. */
    long clears;

    /** The device that has just failed it, until it is queued again. */
    @Nullable
    DeviceQueue failedOn;

    /** Its last failure, which the subscriber gets if no device is left. */
    @Nullable
    RuntimeException failure;

    private final Map<DeviceQueue, Integer> attempts = new HashMap<>();

    Job(ChannelState channel, Batch batch, Consumer<Engine.Outcome> done) {
        this.channel = channel;
        this.batch = batch;
        this.done = done;
        weight = Math.max(1, (long) batch.size() + batch.pieces());
        router = channel.profile.router(weight);
    }

    void failed(DeviceQueue queue, int attemptsUsed, RuntimeException reason) {
        attempts.merge(queue, attemptsUsed, Integer::sum);
        failedOn = queue;
        failure = reason;
    }

    boolean mayRunOn(DeviceQueue queue) {
        return attempts.getOrDefault(queue, 0) < ATTEMPTS;
    }
}
