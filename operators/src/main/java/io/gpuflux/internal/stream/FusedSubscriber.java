package io.gpuflux.internal.stream;

import io.gpuflux.scheduler.internal.dispatch.Engine;
import io.gpuflux.scheduler.internal.support.FullHeap;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReferenceFieldUpdater;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Subscription;
import reactor.core.CoreSubscriber;
import reactor.core.Exceptions;
import reactor.core.Scannable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Operators;
import reactor.core.scheduler.Schedulers;
import reactor.util.context.Context;

/**
 * One subscription to a chain. An element goes through the inlet's reader to the {@link Batcher}, waits in the
 * {@link Backlog} for its result, and leaves through the outlet's writer.
 *
 * <p>Upstream, downstream, the engine and the timers call it from any thread. They only record what has happened, and
 * then {@link DrainTurns#signal signal} the drain: the one loop that touches the writer and the subscriber, on one thread at a time.
 *
 * <p>Any step may find the heap full. Every way in therefore catches {@link VirtualMachineError} and {@link #abort aborts},
 * which allocates nothing. The drain then lets go of what is held, and signals the error once there is room for that.
 */
public final class FusedSubscriber<T, R> implements CoreSubscriber<T>, Subscription, Scannable, Engine.Listener {
    /** A subscription only ever moves down this list. */
    private enum State {
        /** The subscriber has not yet returned from onSubscribe. */
        SUBSCRIBING,
        /** It takes elements. */
        OPEN,
        /** It takes no more, and emits the results of those that it has. */
        FLUSHING,
        /** The subscriber is to be failed at once, ahead of any results. */
        ABORTING,
        /** The subscriber has had its last signal. */
        TERMINATED,
        /** The subscriber wants no more signals. */
        CANCELLED
    }

    /** Streams share Reactor's threads, so one that always has results gives way after so many values, or batches. */
    private static final int VALUES_IN_A_TURN = 2048;

    private static final int BATCHES_IN_A_TURN = 4;

    /** It also gives way after this long. Reading the clock costs more than a cheap value, so few values do it. */
    private static final long NANOS_IN_A_TURN = 10_000_000;

    private static final int VALUES_BETWEEN_READINGS = 16;

    @SuppressWarnings("rawtypes") // A class literal has no type arguments.
    private static final AtomicReferenceFieldUpdater<FusedSubscriber, State> STATE =
            AtomicReferenceFieldUpdater.newUpdater(FusedSubscriber.class, State.class, "state");

    private final CoreSubscriber<? super R> actual;
    private final Chain<T, R> chain;
    private final boolean propagatesContext;
    private final Operators.DeferredSubscription upstream = new Operators.DeferredSubscription();
    private final AtomicLong requested = new AtomicLong();

    // These are made ahead, since the heap may be full when they are needed.
    private final Consumer<Object> discarding = this::discard;
    private final Outlet.Writer<R> noWriter = NoWriter.instance();

    private final ReactorThreads threads;
    private final DrainTurns turns;
    private final Backlog backlog;
    private final Batcher batcher;
    private final Inlet.Reader<T> reader;
    private final Prefetch prefetch;

    private volatile State state = State.SUBSCRIBING;

    /** Upstream has sent its last signal, and so is not to be cancelled. */
    private volatile boolean done;

    private volatile @Nullable Throwable abortReason;

    /** What the latest element ran with, if that reads live values. Only upstream's thread touches it. */
    private Chain.@Nullable Prepared live;

    // Only the drain touches these.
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

    /** Throws if the scheduler has been disposed. */
    public FusedSubscriber(CoreSubscriber<? super R> actual, Chain<T, R> chain, boolean propagatesContext) {
        this.actual = actual;
        this.chain = chain;
        this.propagatesContext = propagatesContext;
        Chain.Prepared prepared = chain.prepared();
        live = prepared.live().isEmpty() ? null : prepared;
        // The scheduler is looked up for each subscription, so that virtual time takes effect.
        threads = new ReactorThreads(Schedulers.parallel(), this::abort);
        turns = new DrainTurns(threads, this::drain, thrown -> Operators.onErrorDropped(thrown, currentContext()));
        writer = chain.outlet().open(prepared.plan());
        Engine.Channel channel = prepared.binding().open(this);
        try {
            backlog = new Backlog(
                    channel,
                    chain.outlet().grouper(),
                    turns::signal,
                    chain.settings().inline() ? turns::signalHere : null);
            batcher = new Batcher(
                    chain,
                    prepared,
                    backlog,
                    threads,
                    this::isUpstreamPaused,
                    () -> DiscardHook.isIn(currentContext()));
            Inlet<T> inlet = chain.inlet();
            reader = inlet.readers().apply(batcher);
            PrefetchBudget budget = new PrefetchBudget(() -> batcher.limits().budget());
            Inlet.Kind kind = inlet.kind();
            prefetch = new Prefetch(
                    upstream,
                    () -> state == State.OPEN
                            ? budget.room(intake(), backlog.releasedWeight(), backlog.held())
                                    * inlet.elementsInAnArray()
                            : 0,
                    kind == Inlet.Kind.ARRAYS || kind == Inlet.Kind.BLOCKS ? Prefetch.MOST_ARRAYS : Prefetch.MOST_ITEMS,
                    threads::request,
                    System::nanoTime,
                    batcher::onResume);
        } catch (Throwable thrown) {
            channel.close();
            throw thrown;
        }
    }

    /** Subscribes downstream first, so that it can cancel, or be failed, while upstream is still connecting. */
    public void subscribeTo(Flux<? extends T> source) {
        try {
            actual.onSubscribe(this);
        } catch (Throwable thrownBySubscriber) {
            state = State.CANCELLED;
            terminate();
            throw thrownBySubscriber;
        }
        advanceTo(State.OPEN);
        long firstTick = writer.nextTick();
        // There are no results yet, so the requests so far need no drain.
        turns.open();
        if (state == State.CANCELLED) {
            turns.signalHere();
        } else if (state != State.OPEN) {
            turns.signal();
        }
        if (source instanceof Callable) {
            // That is how Reactor marks a source of one element at most, which completes straight after it.
            batcher.expectEndSoon();
        }
        try {
            batcher.tickAt(firstTick);
            prefetch.subscribe(() -> source.subscribe(this));
        } catch (Throwable thrownBySource) {
            failWith(thrownBySource);
        }
    }

    @Override
    public Context currentContext() {
        return actual.currentContext();
    }

    @Override
    public void onSubscribe(Subscription subscription) {
        try {
            if (upstream.set(subscription)) {
                prefetch.onSubscribe();
            }
        } catch (VirtualMachineError thrownBySource) {
            failWith(thrownBySource);
        }
    }

    @Override
    public void onNext(T element) {
        try {
            if (read(element)) {
                prefetch.onElement();
            }
        } catch (VirtualMachineError full) {
            abort(full);
        }
    }

    @Override
    public void onError(Throwable error) {
        if (advanceTo(State.FLUSHING)) {
            done = true;
            batcher.end(error);
        } else if (abortReason == null || !(error instanceof RejectedExecutionException)) {
            // A disposal fails all the chains of a pipeline at once, and need be told only once.
            Operators.onErrorDropped(error, currentContext());
        }
    }

    @Override
    public void onComplete() {
        if (advanceTo(State.FLUSHING)) {
            done = true;
            Throwable error = null;
            try {
                reader.finish();
            } catch (RuntimeException incomplete) {
                error = incomplete;
            } catch (VirtualMachineError full) {
                abort(full);
            }
            batcher.end(error);
        }
    }

    @Override
    public void request(long n) {
        if (Operators.validate(n)) {
            requested.accumulateAndGet(n, Operators::addCap);
            turns.signal();
        }
    }

    /** A cancelled subscriber gets no more signals, so this thread can clean up, with no change of thread. */
    @Override
    public void cancel() {
        state = State.CANCELLED;
        turns.signalHere();
        stopInput();
    }

    @Override
    public void onShutdown() {
        try {
            RuntimeException reason =
                    new RejectedExecutionException("The GpuScheduler was disposed before the stream ended");
            if (state == State.SUBSCRIBING) {
                abort(reason);
            } else if (parents().noneMatch(this::isLiveOnSameEngine) && stopInput()) {
                batcher.end(reason);
            }
        } catch (VirtualMachineError full) {
            abort(full);
        }
    }

    @Override
    public void onDisposed(RuntimeException reason) {
        abort(reason);
    }

    @Override
    public void onLost(VirtualMachineError cause) {
        abort(cause);
        turns.resume();
    }

    @Override
    public void resume() {
        turns.resume();
        try {
            threads.revive();
        } catch (VirtualMachineError full) {
            backlog.channel().awaitHeap();
        }
    }

    @Override
    @SuppressWarnings("rawtypes") // Scannable declares it so.
    public @Nullable Object scanUnsafe(Attr key) {
        if (key == Attr.PARENT) {
            return upstream.scanUnsafe(key);
        } else if (key == Attr.ACTUAL) {
            return actual;
        } else if (key == Attr.REQUESTED_FROM_DOWNSTREAM) {
            return requested.get();
        } else if (key == Attr.BUFFERED) {
            return backlog.held();
        } else if (key == Attr.CANCELLED) {
            return state == State.CANCELLED;
        } else if (key == Attr.TERMINATED) {
            return hasReached(State.TERMINATED);
        }
        return key == Attr.RUN_STYLE ? Attr.RunStyle.ASYNC : null;
    }

    @Override
    public String stepName() {
        return chain.name();
    }

    /** Reactor rethrows some errors rather than signal them, which would leave the subscriber hanging. */
    public static Throwable deliverable(Throwable thrown) {
        return Exceptions.isFatal(thrown) ? new IllegalStateException("The stream failed: " + thrown, thrown) : thrown;
    }

    /** Returns whether the element was taken. */
    private boolean read(T element) {
        try {
            if (state == State.OPEN && readWithLiveValues(element)) {
                return true;
            }
            refuse(element);
        } catch (Throwable thrown) {
            stopInput();
            batcher.end(Operators.onOperatorError(null, deliverable(thrown), element, currentContext()));
            discard(element);
        }
        return false;
    }

    /** Ends the stream with what its source threw rather than signalled, after the results of what it had sent. */
    private void failWith(Throwable thrownBySource) {
        try {
            Throwable error = deliverable(thrownBySource);
            if (stopInput()) {
                batcher.end(error);
            } else {
                Operators.onErrorDropped(error, currentContext());
            }
        } catch (VirtualMachineError full) {
            abort(full);
        }
    }

    /** Such a chain further up has accepted work too, and ends this one when it has passed that on. */
    private boolean isLiveOnSameEngine(Scannable parent) {
        return parent instanceof FusedSubscriber<?, ?> other
                && other.chain.settings().engine().equals(chain.settings().engine())
                && !other.hasReached(State.TERMINATED);
    }

    private boolean readWithLiveValues(T element) {
        Chain.Prepared last = live;
        if (last != null && !last.live().isCurrent()) {
            Chain.Prepared now = chain.prepared();
            batcher.revise(
                    now, now.plan().equals(last.plan()) ? null : now.binding().open(this));
            live = now;
        }
        return reader.read(element);
    }

    /** Demand counts upstream's elements, and a block of values may become many arrays, or a part of one. */
    private Batcher.Intake intake() {
        Batcher.Intake arrays = batcher.intake();
        return chain.inlet().kind() == Inlet.Kind.BLOCKS
                ? new Batcher.Intake(prefetch.received(), arrays.weight())
                : arrays;
    }

    private boolean isUpstreamPaused() {
        return prefetch.isPaused();
    }

    private boolean hasReached(State least) {
        return state.compareTo(least) >= 0;
    }

    /** Moves on to a state unless it has reached that already, and returns whether it moved. */
    private boolean advanceTo(State later) {
        for (State now = state; now.compareTo(later) < 0; now = state) {
            if (STATE.compareAndSet(this, now, later)) {
                return true;
            }
        }
        return false;
    }

    /** Cancels upstream, and returns whether elements were still being taken. */
    private boolean stopInput() {
        boolean wasOpen = advanceTo(State.FLUSHING);
        if (!done) {
            upstream.cancel();
        }
        return wasOpen;
    }

    private void abort(Throwable reason) {
        if (!hasReached(State.ABORTING)) {
            abortReason = reason;
            advanceTo(State.ABORTING);
            turns.signal();
        }
    }

    private void refuse(T element) {
        if (done) {
            Operators.onNextDropped(element, currentContext());
        } else {
            discard(element);
        }
    }

    private void discard(@Nullable Object held) {
        Operators.onDiscard(held instanceof Carried<?> carried ? carried.item() : held, currentContext());
    }

    private void drain() {
        turnLeft = VALUES_IN_A_TURN;
        turnStartNanos = System.nanoTime();
        for (int missed = turns.seen(0); missed != 0; missed = turns.seen(missed)) {
            boolean ended = true;
            try {
                ended = propagatesContext ? ThreadLocalScope.call(currentContext(), this::emit) : emit();
            } catch (VirtualMachineError full) {
                // The subscriber's own is signalled too. Reactor's operators pass it up, and would never end.
                abort(full);
            } catch (Throwable thrownBySubscriber) {
                state = State.CANCELLED;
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
            if (hasReached(State.ABORTING)) {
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
                    && !hasReached(State.ABORTING)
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
            Throwable error = Operators.onOperatorError(deliverable(thrown), currentContext());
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
                stopInput();
                finished.unprocessed().forEach(this::discard);
            }
            turnLeft -= VALUES_IN_A_TURN / BATCHES_IN_A_TURN;
            current = finished;
            writer.accept(finished);
            Operators.onDiscardMultiple(writer.dropped(), currentContext());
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
            if (state == State.OPEN) {
                prefetch.onRoom();
            }
        }
        return backlog.pollFinished();
    }

    /** If the heap cuts this short, a later turn does the rest. */
    private void terminate() {
        Throwable reason = hasReached(State.ABORTING) || end == null ? abortReason : end.error();
        if (advanceTo(State.TERMINATED)) {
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
        stopInput();
        // The batcher may have sent one more meanwhile.
        backlog.discard(discarding);
        unsent.forEach(discarding);
    }

    private void sendLastSignal() {
        Throwable error = failure;
        if (!owesLastSignal || state == State.CANCELLED) {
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
        Throwable signalled = error.equals(abortReason) ? deliverable(error) : error;
        owesLastSignal = false;
        actual.onError(signalled);
    }
}
