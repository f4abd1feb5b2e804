package io.gpuflux.internal.stream;

import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;
import reactor.core.CoreSubscriber;
import reactor.core.Exceptions;
import reactor.core.publisher.Operators;

/** The one loop that signals a subscriber. Everything else records what has happened and calls {@link #signal}. */
final class Drain<R> implements Runnable {
    /** The rest of the subscription. Only the drain calls it. */
    interface Source {
        /** Returns the next work in stream order, if it has finished. */
        @Nullable
        PendingResult next();

        /** The work that {@link #next} last gave has been emitted. */
        void consumed(PendingResult work);

        /** A lane may have become free. */
        void progress();

        /** Nothing more will be taken: stop upstream and the devices, and discard what is held. */
        void stop();

        /** The subscriber has had its last signal. */
        void close();
    }

    /** Streams share Reactor's threads, so one that always has results gives way after so many values, or works. */
    private static final int VALUES_IN_A_TURN = 2048;

    private static final int WORKS_IN_A_TURN = 4;

    private final CoreSubscriber<? super R> actual;
    private final Outlet.Writer<R> writer;
    private final Source source;
    private final ReactorThreads workers;
    private final AtomicInteger wip = new AtomicInteger(1);
    private final AtomicLong requested = new AtomicLong();
    private final AtomicReference<@Nullable Throwable> aborted = new AtomicReference<>();
    private volatile boolean cancelled;
    private volatile boolean terminated;

    private long emitted;
    private int turnLeft;
    private @Nullable PendingResult current;
    private @Nullable R next;
    private boolean ending;
    private @Nullable Throwable error;

    /** Makes a drain that holds back all signals until {@link #start}. */
    Drain(CoreSubscriber<? super R> actual, Outlet.Writer<R> writer, Source source, ReactorThreads workers) {
        this.actual = actual;
        this.writer = writer;
        this.source = source;
        this.workers = workers;
    }

    /** Reactor rethrows some errors rather than signal them, which would leave the subscriber hanging. */
    static Throwable deliverable(Throwable thrown) {
        return Exceptions.isFatal(thrown) ? new IllegalStateException("The stream failed: " + thrown, thrown) : thrown;
    }

    /** The subscriber has returned from onSubscribe. */
    void start() {
        if (wip.decrementAndGet() > 0) {
            schedule();
        }
    }

    void request(long n) {
        requested.accumulateAndGet(n, Operators::addCap);
        signal();
    }

    void cancel() {
        cancelled = true;
        signal();
    }

    /** Fails the subscriber at once, ahead of any results. */
    void abort(Throwable reason) {
        aborted.compareAndSet(null, reason);
        signal();
    }

    void signal() {
        if (wip.getAndIncrement() == 0) {
            schedule();
        }
    }

    long requested() {
        return requested.get();
    }

    boolean isCancelled() {
        return cancelled;
    }

    boolean isTerminated() {
        return terminated;
    }

    /** Once it has terminated, it leaves {@code wip} above zero, so that it never runs again. */
    @Override
    public void run() {
        try {
            turnLeft = VALUES_IN_A_TURN;
            int missed;
            do {
                missed = wip.get();
                emit();
                if (turnLeft <= 0 && !terminated) {
                    schedule();
                    return;
                }
            } while (!terminated && wip.addAndGet(-missed) != 0);
        } catch (Throwable thrownBySubscriber) {
            if (!terminated) {
                cancelled = true;
                terminate(null);
            }
            throw thrownBySubscriber;
        }
    }

    private void schedule() {
        if (cancelled) {
            // The subscriber gets no more signals, so any thread will do, and cancel has freed all when it returns.
            run();
            return;
        }
        try {
            workers.deliver(this);
        } catch (RejectedExecutionException rejected) {
            aborted.compareAndSet(null, rejected);
            run();
        }
    }

    private void emit() {
        for (; turnLeft > 0; turnLeft--) {
            Throwable abort = aborted.get();
            if (cancelled || abort != null) {
                terminate(abort);
                return;
            }
            R value = next == null ? produce() : next;
            next = value;
            if (value == null && ending) {
                terminate(error);
                return;
            }
            source.progress();
            if (value == null || emitted == requested.get()) {
                return;
            }
            next = null;
            emitted++;
            actual.onNext(value);
        }
    }

    private @Nullable R produce() {
        try {
            R value = writer.poll();
            while (value == null && !ending && turnLeft > 0 && advance()) {
                value = writer.poll();
            }
            return value;
        } catch (Throwable thrown) {
            ending = true;
            error = Operators.onOperatorError(deliverable(thrown), actual.currentContext());
            return null;
        }
    }

    /** Gives the writer its next input, if there is one yet. */
    private boolean advance() {
        PendingResult used = current;
        if (used != null) {
            error = used.error();
            if (error != null || used.last) {
                ending = true;
                writer.finish(error != null);
                return true;
            }
            source.consumed(used);
        }
        current = source.next();
        if (current == null) {
            return false;
        }
        turnLeft -= VALUES_IN_A_TURN / WORKS_IN_A_TURN;
        writer.accept(current);
        return true;
    }

    private void terminate(@Nullable Throwable failure) {
        terminated = true;
        try {
            source.stop();
            Operators.onDiscard(next, actual.currentContext());
            next = null;
            current = null;
            writer.discard(discarded -> Operators.onDiscard(discarded, actual.currentContext()));
            if (cancelled) {
                return;
            }
            if (failure == null) {
                actual.onComplete();
            } else {
                actual.onError(failure);
            }
        } finally {
            source.close();
        }
    }
}
