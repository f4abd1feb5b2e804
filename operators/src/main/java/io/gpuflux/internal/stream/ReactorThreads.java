package io.gpuflux.internal.stream;

import java.util.List;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import reactor.core.Disposable;
import reactor.core.scheduler.Scheduler;
import reactor.core.scheduler.Schedulers;

/**
 * One subscription's use of a Reactor scheduler: its clock, and two of its threads, which are taken at first need.
 * Requests have one to themselves, since a synchronous source emits inside them, and would hold up results and timers.
 * Any thread may call it. Once it is closed, it ignores new tasks. A task that is rejected, and a request or a timer that
 * throws, fail the subscription.
 */
final class ReactorThreads {
    private static final Scheduler TRAMPOLINE = Schedulers.fromExecutor(Runnable::run, true);

    /** The scheduler that was last used, which changes only where tests replace it. */
    private static volatile @Nullable Probe probed;

    private final Probe probe;
    private final Consumer<Throwable> onFailure;
    private final AtomicReference<@Nullable Workers> workers = new AtomicReference<>();
    private volatile boolean hasRequested;
    private volatile boolean closed;

    private record Workers(Scheduler.Worker deliveries, Scheduler.Worker requests, Scheduler.Worker timers) {}

    /**
     * Finds out, by giving it a task, whether a scheduler has no threads and borrows its caller's, as one of virtual time
     * does. A hop through it then gains nothing, and may lose the task if another thread is moving its clock.
     */
    private static final class Probe {
        final Scheduler scheduler;
        volatile boolean borrowsThreads;
        private volatile boolean hasOwnThreads;

        Probe(Scheduler scheduler) {
            this.scheduler = scheduler;
        }

        /**
         * Only a task that runs inside the call shows borrowing, and only one that runs later on a non-blocking thread
         * shows the opposite. Any other may have waited for a virtual clock to stop moving, so the question stays open.
         */
        void askUnlessKnown() {
            if (borrowsThreads || hasOwnThreads) {
                return;
            }
            AtomicReference<@Nullable Thread> caller = new AtomicReference<>(Thread.currentThread());
            scheduler.schedule(() -> {
                if (Thread.currentThread().equals(caller.get())) {
                    borrowsThreads = true;
                } else if (Schedulers.isInNonBlockingThread()) {
                    hasOwnThreads = true;
                }
            });
            caller.set(null);
        }
    }

    ReactorThreads(Scheduler scheduler, Consumer<Throwable> onFailure) {
        this.probe = probe(scheduler);
        this.onFailure = onFailure;
    }

    private static Probe probe(Scheduler scheduler) {
        Probe known = probed;
        if (known == null || !known.scheduler.equals(scheduler)) {
            known = new Probe(scheduler);
            probed = known;
        }
        known.askUnlessKnown();
        return known;
    }

    long nanos() {
        return probe.scheduler.now(TimeUnit.NANOSECONDS);
    }

    long epochMillis() {
        return probe.scheduler.now(TimeUnit.MILLISECONDS);
    }

    /** Runs the drain, and returns false if the scheduler has been shut down. */
    boolean deliver(Runnable task) {
        return schedule(taken -> taken.deliveries.schedule(task));
    }

    void request(Runnable task) {
        hasRequested = true;
        schedule(taken -> taken.requests.schedule(() -> runOrFail(task)));
    }

    void after(long nanos, Runnable task) {
        schedule(taken -> taken.timers.schedule(() -> runOrFail(task), nanos, TimeUnit.NANOSECONDS));
    }

    void fail(Throwable reason) {
        onFailure.accept(reason);
    }

    /** A full heap can end a thread of the scheduler's, and only a new task starts another for those that wait. */
    void revive() {
        if (workers.get() != null) {
            schedule(taken -> List.of(taken.deliveries, taken.requests).forEach(worker -> worker.schedule(() -> {})));
        }
    }

    /** Drops the timers and gives the threads back. A task that is running goes on undisturbed. */
    void close() {
        closed = true;
        Workers taken = workers.getAndSet(null);
        if (taken != null) {
            retire(taken.deliveries, true);
            retire(taken.requests, hasRequested);
            if (!taken.timers.equals(taken.deliveries)) {
                taken.timers.dispose();
            }
        }
    }

    /** Disposing a worker interrupts its running task, so one that may have a task does that itself, afterwards. */
    private static void retire(Scheduler.Worker worker, boolean used) {
        try {
            if (used) {
                worker.schedule(worker::dispose);
                return;
            }
        } catch (RejectedExecutionException shutDown) {
            // Then it runs nothing more.
        }
        worker.dispose();
    }

    private void runOrFail(Runnable task) {
        try {
            task.run();
        } catch (Throwable thrown) {
            fail(thrown);
        }
    }

    private boolean schedule(Consumer<Workers> scheduling) {
        try {
            Workers taken = closed ? null : workers();
            if (taken != null) {
                scheduling.accept(taken);
            }
            return true;
        } catch (RejectedExecutionException rejected) {
            onFailure.accept(rejected);
            return false;
        }
    }

    private @Nullable Workers workers() {
        if (workers.get() == null) {
            Workers made = newWorkers();
            if (!workers.compareAndSet(null, made)) {
                List.of(made.deliveries, made.requests, made.timers).forEach(Disposable::dispose);
            } else if (closed) {
                close();
            }
        }
        return workers.get();
    }

    /** Reactor deals its threads out in turn. If the first of each pair always delivered, half of them never would. */
    private Workers newWorkers() {
        probe.askUnlessKnown();
        Scheduler.Worker first = probe.scheduler.createWorker();
        if (probe.borrowsThreads) {
            return new Workers(TRAMPOLINE.createWorker(), TRAMPOLINE.createWorker(), first);
        }
        Scheduler.Worker second = probe.scheduler.createWorker();
        return ThreadLocalRandom.current().nextBoolean()
                ? new Workers(first, second, first)
                : new Workers(second, first, second);
    }
}
