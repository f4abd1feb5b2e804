package io.gpuflux.scheduler.internal.dispatch;

import io.gpuflux.scheduler.internal.plan.Batch;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A batch on its way to an outcome. It is in one queue or on one lane at a time. Guarded by the scheduler's lock. */
final class Job {
    /** How often a batch may fail on one device: enough to set the device aside, and once more in a new context. */
    static final int ATTEMPTS = CircuitBreaker.FAILURES_IN_A_ROW + 1;

    final ChannelState flow;
    final Batch batch;
    final Consumer<Engine.Outcome> done;

    /** What it adds to its place's backlog, in nanoseconds. */
    long expectedNanos;

    /** The {@link DeviceQueue#context context} that it was queued for. */
    long context;

    /** The place that has just failed it, until it is queued again. */
    @Nullable
    DeviceQueue failedOn;

    /** Its last failure, which the subscriber gets if no place is left. */
    @Nullable
    RuntimeException failure;

    private int @Nullable [] strikes;

    Job(ChannelState flow, Batch batch, Consumer<Engine.Outcome> done) {
        this.flow = flow;
        this.batch = batch;
        this.done = done;
    }

    void strike(DeviceQueue place, int attempts, RuntimeException reason) {
        if (strikes == null) {
            strikes = new int[flow.places()];
        }
        strikes[place.index] += attempts;
        failedOn = place;
        failure = reason;
    }

    boolean mayRunOn(DeviceQueue place) {
        return strikes == null || strikes[place.index] < ATTEMPTS;
    }

    Engine.Outcome failedWith(Throwable error) {
        return new Engine.Outcome(batch.head(0), null, error);
    }
}
