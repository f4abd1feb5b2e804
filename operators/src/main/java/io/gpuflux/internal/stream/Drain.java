package io.gpuflux.internal.stream;

import io.gpuflux.internal.stream.Lifecycle.State;
import io.gpuflux.scheduler.internal.support.FullHeap;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import reactor.core.CoreSubscriber;
import reactor.core.Exceptions;
import reactor.core.publisher.Operators;

/**
 * A subscription's way out: the one loop that gives finished results to the writer, and the writer's values to the
 * subscriber. {@link DrainTurns} keeps it on one thread at a time. Other threads only touch the demand, and discard.
 */
final class Drain<R> {
    /** Streams share Reactor's threads, so one that always has results gives way after so many values, or batches. */
    private static final int VALUES_IN_A_TURN = 2048;

    private static final int BATCHES_IN_A_TURN = 4;

    /** It also gives way after this long. Reading the clock costs more than a cheap value, so few values do it. */
    private static final long NANOS_IN_A_TURN = 10_000_000;

    private static final int VALUES_BETWEEN_READINGS = 16;

    private final CoreSubscriber<? super R> actual;
    private final boolean propagatesContext;
    private final Lifecycle lifecycle;
    private final ReactorThreads threads;
    private final DrainTurns turns;
    private final Backlog backlog;
    private final Batcher batcher;
    private final Prefetch prefetch;
    private final AtomicLong requested = new AtomicLong();

    // These are made ahead, since the heap may be full when they are needed.
    private final Consumer<Object> discarding = this::discard;
    private final Outlet.Writer<R> noWriter = NoWriter.instance();

    private Outlet.Writer<R> writer;
    private @Nullable PendingResult current;
    private @Nullable R next;
    private Backlog.@Nullable End end;
    private boolean owesLastSignal;
    private @Nullable Throwable failure;
    private long emitted;
    private int turnLeft;
    private long turnStartNanos;
    private boolean ticked;

    Drain(
            CoreSubscriber<? super R> actual,
            boolean propagatesContext,
            Outlet.Writer<R> writer,
            Lifecycle lifecycle,
            ReactorThreads threads,
            DrainTurns turns,
            Backlog backlog,
            Batcher batcher,
            Prefetch prefetch) {
        this.actual = actual;
        this.propagatesContext = propagatesContext;
        this.writer = writer;
        this.lifecycle = lifecycle;
        this.threads = threads;
        this.turns = turns;
        this.backlog = backlog;
        this.batcher = batcher;
        this.prefetch = prefetch;
    }

    void request(long n) {
        requested.accumulateAndGet(n, Operators::addCap);
        turns.signal();
    }

    long requested() {
        return requested.get();
    }

    /** Returns when the writer wants its first tick. It is for the subscribing thread, before the first turn. */
    long firstTick() {
        return writer.nextTick();
    }

    /** Takes one turn. */
    void run() {
        turnLeft = VALUES_IN_A_TURN;
        turnStartNanos = System.nanoTime();
        for (int missed = turns.seen(0); missed != 0; missed = turns.seen(missed)) {
            boolean ended = true;
            try {
                ended = propagatesContext ? ThreadLocalScope.call(actual.currentContext(), this::emit) : emit();
            } catch (VirtualMachineError full) {
                // The subscriber's own is signalled too. Reactor's operators pass it up, and would never end.
                lifecycle.abort(full);
            } catch (Throwable thrownBySubscriber) {
                lifecycle.cancel();
                throw thrownBySubscriber;
            } finally {
                if (ended) {
                    terminate();
                }
            }
            if (ended) {
                return;
            } else if (turnLeft <= 0) {
                turns.scheduleAnother();
                return;
            }
        }
    }

    /** Emits what it can in this turn, and returns whether the subscription has ended. */
    private boolean emit() {
        for (; turnLeft > 0; turnLeft--) {
            if (lifecycle.hasReached(State.ABORTING)) {
                return true;
            }
            R value = next == null ? produce() : next;
            next = value;
            if (value == null && end != null && !writer.isBusy()) {
                return true;
            }
            batcher.sendIfOverdue();
            if (value == null || emitted == requested.get()) {
                return false;
            }
            next = null;
            emitted++;
            actual.onNext(value);
            if (emitted % VALUES_BETWEEN_READINGS == 0) {
                endTurnIfLong();
            }
        }
        return false;
    }

    private @Nullable R produce() {
        try {
            R value = writer.poll();
            // A poll may call a tap's consumer, which is to hear no more once the stream is cancelled.
            while (value == null
                    && turnLeft > 0
                    && !lifecycle.hasReached(State.ABORTING)
                    && (writer.isBusy() || (end == null && feedWriter()))) {
                value = writer.poll();
                if (writer.isBusy()) {
                    endTurnIfLong();
                }
            }
            return value;
        } catch (VirtualMachineError full) {
            throw full;
        } catch (Throwable thrown) {
            Throwable error = Operators.onOperatorError(FusedSubscriber.deliverable(thrown), actual.currentContext());
            // The open windows that come before an error may fail too, which must not hide it.
            Throwable earlier = end == null ? null : end.error();
            end = new Backlog.End(earlier == null ? error : Exceptions.addSuppressed(earlier, error));
            return null;
        }
    }

    private void endTurnIfLong() {
        if (System.nanoTime() - turnStartNanos > NANOS_IN_A_TURN) {
            turnLeft = 0;
        }
    }

    /** Gives the writer its next input, and returns false if there is none yet. */
    private boolean feedWriter() {
        if (ticked) {
            ticked = false;
            batcher.tickAt(writer.nextTick());
        }
        Backlog.Entry entry = nextEntry();
        if (entry instanceof PendingResult finished) {
            if (finished.error() != null) {
                lifecycle.stopInput();
                finished.unprocessed().forEach(this::discard);
            }
            turnLeft -= VALUES_IN_A_TURN / BATCHES_IN_A_TURN;
            current = finished;
            writer.accept(finished);
            Operators.onDiscardMultiple(writer.dropped(), actual.currentContext());
        } else if (entry instanceof Backlog.Tick tick) {
            ticked = true;
            writer.tick(tick.epochMillis(), tick.quietMillis());
        } else if (entry instanceof Backlog.End last) {
            end = last;
            writer.finish(last.error() != null);
        }
        return entry != null;
    }

    /** Lets go of the result that has been emitted. If an element of it failed, the stream ends there. */
    private Backlog.@Nullable Entry nextEntry() {
        PendingResult used = current;
        current = null;
        if (used != null && used.error() != null) {
            return new Backlog.End(used.error());
        } else if (used != null) {
            batcher.recycle(used);
            backlog.release(used);
            if (lifecycle.is(State.OPEN)) {
                prefetch.onRoom();
            }
        }
        return backlog.pollFinished();
    }

    /** Lets go of all that is held, and sends the last signal. If the heap cuts this short, a later turn does the rest. */
    void terminate() {
        Throwable reason = lifecycle.hasReached(State.ABORTING) || end == null ? lifecycle.abortReason() : end.error();
        if (lifecycle.advanceTo(State.TERMINATED)) {
            owesLastSignal = true;
            failure = reason;
        }
        boolean cutShort = false;
        try {
            releaseWriter();
            releaseInput();
            sendLastSignal();
        } catch (VirtualMachineError full) {
            cutShort = true;
        } finally {
            if (cutShort) {
                turns.postpone();
                backlog.channel().awaitHeap();
            } else {
                backlog.channel().close();
                threads.close();
            }
        }
    }

    /** Comes first, since the writer's windows may be what fills the heap. */
    private void releaseWriter() {
        Outlet.Writer<R> last = writer;
        R unsent = next;
        writer = noWriter;
        next = null;
        current = null;
        discard(unsent);
        last.discard(discarding);
    }

    private void releaseInput() {
        backlog.discard(discarding);
        List<Object> unsent = batcher.abandon();
        lifecycle.stopInput();
        // The batcher may have sent one more meanwhile.
        backlog.discard(discarding);
        unsent.forEach(discarding);
    }

    private void sendLastSignal() {
        Throwable error = failure;
        if (!owesLastSignal || lifecycle.is(State.CANCELLED)) {
            return;
        } else if (error == null) {
            owesLastSignal = false;
            actual.onComplete();
            return;
        }
        if (error instanceof OutOfMemoryError || error.getCause() instanceof OutOfMemoryError) {
            // The subscriber is told only once, so it should have room to act on that.
            FullHeap.requireRoom();
        }
        Throwable signalled = error.equals(lifecycle.abortReason()) ? FusedSubscriber.deliverable(error) : error;
        owesLastSignal = false;
        actual.onError(signalled);
    }

    void discard(@Nullable Object held) {
        Operators.onDiscard(held instanceof Carried<?> carried ? carried.item() : held, actual.currentContext());
    }
}
