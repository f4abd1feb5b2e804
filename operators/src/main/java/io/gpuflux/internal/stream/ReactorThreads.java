package io.gpuflux.internal.stream;

import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Supplier;
import reactor.core.scheduler.Scheduler;
import reactor.core.scheduler.Schedulers;

/**
 * The Reactor threads of one subscription. Requests have a worker of their own, since a synchronous source emits inside
 * them, and would otherwise hold up timers and results.
 */
final class ReactorThreads {
    private static final String VIRTUAL_TIME = "reactor.test.scheduler.VirtualTimeScheduler";

    // Looked up for each subscription, so that virtual time takes effect.
    private final Scheduler scheduler = Schedulers.parallel();
    private final Scheduler.Worker delivery = worker();
    private final Scheduler.Worker demand = worker();
    private final Scheduler.Worker timers = isVirtual() ? scheduler.createWorker() : delivery;
    private final Consumer<RejectedExecutionException> onRejected;

    ReactorThreads(Consumer<RejectedExecutionException> onRejected) {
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
            timers.schedule(task, nanos, TimeUnit.NANOSECONDS);
        } catch (RejectedExecutionException rejected) {
            onRejected.accept(rejected);
        }
    }

    void dispose() {
        demand.dispose();
        delivery.dispose();
        timers.dispose();
    }

    /**
     * Virtual time runs a task on the thread that schedules it, and can lose one that a lane adds while the test's thread
     * moves the clock. A trampoline does the first without the second.
     */
    private Scheduler.Worker worker() {
        return (isVirtual() ? Schedulers.fromExecutor(Runnable::run, true) : scheduler).createWorker();
    }

    private boolean isVirtual() {
        return scheduler instanceof Supplier<?> cached
                && cached.get().getClass().getName().startsWith(VIRTUAL_TIME);
    }
}
