package io.gpuflux.internal.stream;

import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;

/** Keeps a subscription's drain on one thread at a time, and sees to it that no signal is lost. Any thread may call it. */
final class DrainTurns {
    /** The signals that the drain has yet to see. It stays above zero before the start and after the end. */
    private final AtomicInteger wip = new AtomicInteger(1);

    /** A turn is due. Whoever clears this runs it, so its task may safely be scheduled twice. */
    private final AtomicBoolean due = new AtomicBoolean();

    private final Runnable turn = this::takeTurn;
    private final ReactorThreads threads;
    private final Runnable drain;
    private final Consumer<Throwable> dropped;

    /** What the subscriber throws on a thread that was only borrowed is none of that thread's business, and is dropped. */
    DrainTurns(ReactorThreads threads, Runnable drain, Consumer<Throwable> dropped) {
        this.threads = threads;
        this.drain = drain;
        this.dropped = dropped;
    }

    /** Lets signals start the drain. Those so far are forgotten. */
    void open() {
        wip.set(0);
    }

    void signal() {
        if (wip.getAndIncrement() == 0) {
            scheduleAnother();
        }
    }

    /** Drains on this thread, unless another is doing so. */
    void signalHere() {
        if (wip.getAndIncrement() == 0) {
            drainHere();
        }
    }

    /** Tells that the drain has seen so many signals, and returns how many are left. With none, it must return. */
    int seen(int signals) {
        return wip.addAndGet(-signals);
    }

    /** For a drain that ends its turn with work left. */
    void scheduleAnother() {
        postpone();
        resume();
    }

    /** For a drain that can do no more until {@link #resume} is called. */
    void postpone() {
        due.set(true);
    }

    /** Schedules the turn that is due, if one is. If Reactor cannot take it, the stream fails, and this thread ends it. */
    void resume() {
        try {
            if (!due.get() || threads.deliver(turn)) {
                return;
            }
        } catch (VirtualMachineError full) {
            threads.fail(full);
        }
        if (due.getAndSet(false)) {
            drainHere();
        }
    }

    private void takeTurn() {
        if (due.getAndSet(false)) {
            drain.run();
        }
    }

    private void drainHere() {
        try {
            drain.run();
        } catch (Throwable thrownBySubscriber) {
            dropped.accept(thrownBySubscriber);
        }
    }
}
