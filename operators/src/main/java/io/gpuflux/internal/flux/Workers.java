package io.gpuflux.internal.flux;

import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import reactor.core.scheduler.Scheduler;
import reactor.core.scheduler.Schedulers;

/**
 * The Reactor threads of one subscription. Requests have a worker of their own, since a synchronous source emits inside
 * them, and would otherwise hold up timers and results.
 */
final class Workers {
    // Looked up for each subscription, so that virtual time takes effect.
    private final Scheduler scheduler = Schedulers.parallel();
    private final Scheduler.Worker delivery = scheduler.createWorker();
    private final Scheduler.Worker demand = scheduler.createWorker();
    private final Consumer<RejectedExecutionException> onRejected;

    Workers(Consumer<RejectedExecutionException> onRejected) {
        this.onRejected = onRejected;
    }

    long now(TimeUnit unit) {
        return scheduler.now(unit);
    }

    /** Runs the drain. Unlike the other methods, it throws if Reactor's scheduler has been shut down. */
    void deliver(Runnable task) {
        delivery.schedule(task);
    }

    void request(Runnable task) {
        try {
            demand.schedule(task);
        } catch (RejectedExecutionException rejected) {
            onRejected.accept(rejected);
        }
    }

    void after(long nanos, Runnable task) {
        try {
            delivery.schedule(task, nanos, TimeUnit.NANOSECONDS);
        } catch (RejectedExecutionException rejected) {
            onRejected.accept(rejected);
        }
    }

    void dispose() {
        demand.dispose();
        delivery.dispose();
    }
}
