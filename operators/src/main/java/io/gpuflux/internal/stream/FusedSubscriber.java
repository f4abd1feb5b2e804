package io.gpuflux.internal.stream;

import io.gpuflux.internal.stream.Lifecycle.State;
import io.gpuflux.scheduler.internal.dispatch.Engine;
import java.util.concurrent.Callable;
import java.util.concurrent.RejectedExecutionException;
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
 * then {@link DrainTurns#signal signal} the {@link Drain}, which alone touches the writer and the subscriber.
 *
 * <p>Any step may find the heap full. Every way in therefore catches {@link VirtualMachineError} and {@link #abort aborts},
 * which allocates nothing. The drain then lets go of what is held, and signals the error once there is room for that.
 */
public final class FusedSubscriber<T, R> implements CoreSubscriber<T>, Subscription, Scannable, Engine.Listener {
    private final CoreSubscriber<? super R> actual;
    private final Chain<T, R> chain;
    private final Operators.DeferredSubscription upstream = new Operators.DeferredSubscription();
    private final Lifecycle lifecycle = new Lifecycle(upstream);
    private final ReactorThreads threads;
    private final DrainTurns turns;
    private final Backlog backlog;
    private final Batcher batcher;
    private final Inlet.Reader<T> reader;
    private final Prefetch prefetch;
    private final Drain<R> drain;

    /** What the latest element ran with, if that reads live values. Only upstream's thread touches it. */
    private Chain.@Nullable Prepared live;

    /** Throws if the scheduler has been disposed. */
    public FusedSubscriber(CoreSubscriber<? super R> actual, Chain<T, R> chain, boolean propagatesContext) {
        this.actual = actual;
        this.chain = chain;
        Chain.Prepared prepared = chain.prepared();
        live = prepared.live().isEmpty() ? null : prepared;
        // The scheduler is looked up for each subscription, so that virtual time takes effect.
        threads = new ReactorThreads(Schedulers.parallel(), this::abort);
        turns = new DrainTurns(threads, this::takeTurn, thrown -> Operators.onErrorDropped(thrown, currentContext()));
        Outlet.Writer<R> writer = chain.outlet().open(prepared.plan());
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
                    () -> lifecycle.is(State.OPEN)
                            ? budget.room(intake(), backlog.releasedWeight(), backlog.held())
                                    * inlet.elementsInAnArray()
                            : 0,
                    kind == Inlet.Kind.ARRAYS || kind == Inlet.Kind.BLOCKS ? Prefetch.MOST_ARRAYS : Prefetch.MOST_ITEMS,
                    threads::request,
                    System::nanoTime,
                    batcher::onResume);
            drain = new Drain<>(
                    actual, propagatesContext, writer, lifecycle, threads, turns, backlog, batcher, prefetch);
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
            lifecycle.cancel();
            drain.terminate();
            throw thrownBySubscriber;
        }
        lifecycle.advanceTo(State.OPEN);
        long firstTick = drain.firstTick();
        // There are no results yet, so the requests so far need no drain.
        turns.open();
        if (lifecycle.is(State.CANCELLED)) {
            turns.signalHere();
        } else if (!lifecycle.is(State.OPEN)) {
            turns.signal();
        }
        if (source instanceof Callable) {
            // That is how Reactor marks a source of one element at most, which completes straight after it.
            batcher.expectEndSoon();
        }
        try {
            // A disposal that began before now may not have seen this chain open, nor linked to the one after it.
            if (isEngineDisposed()) {
                onShutdown();
            }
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
        if (lifecycle.endInput()) {
            batcher.end(error);
        } else if (!repeatsDisposal(error)) {
            Operators.onErrorDropped(error, currentContext());
        }
    }

    @Override
    public void onComplete() {
        if (lifecycle.endInput()) {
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
            drain.request(n);
        }
    }

    /** A cancelled subscriber gets no more signals, so this thread can clean up, with no change of thread. */
    @Override
    public void cancel() {
        lifecycle.cancel();
        turns.signalHere();
        lifecycle.stopInput();
    }

    /** One that is still subscribing finds out for itself, before it takes any input. */
    @Override
    public void onShutdown() {
        try {
            if (!lifecycle.is(State.SUBSCRIBING)
                    && parents().noneMatch(this::isLiveOnSameEngine)
                    && lifecycle.stopInput()) {
                batcher.end(new RejectedExecutionException("The GpuScheduler was disposed before the stream ended"));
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
            return drain.requested();
        } else if (key == Attr.BUFFERED) {
            return backlog.held();
        } else if (key == Attr.CANCELLED) {
            return lifecycle.is(State.CANCELLED);
        } else if (key == Attr.TERMINATED) {
            return lifecycle.hasReached(State.TERMINATED);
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
            if (lifecycle.is(State.OPEN) && readWithLiveValues(element)) {
                return true;
            }
            refuse(element);
        } catch (Throwable thrown) {
            lifecycle.stopInput();
            batcher.end(Operators.onOperatorError(null, deliverable(thrown), element, currentContext()));
            drain.discard(element);
        }
        return false;
    }

    /** Ends the stream with what its source threw rather than signalled, after the results of what it had sent. */
    private void failWith(Throwable thrownBySource) {
        try {
            Throwable error = deliverable(thrownBySource);
            if (lifecycle.stopInput()) {
                batcher.end(error);
            } else {
                Operators.onErrorDropped(error, currentContext());
            }
        } catch (VirtualMachineError full) {
            abort(full);
        }
    }

    /** A disposal fails all the chains of a pipeline at once, and need be told only once. */
    private boolean repeatsDisposal(Throwable error) {
        return error instanceof RejectedExecutionException && (lifecycle.abortReason() != null || isEngineDisposed());
    }

    private boolean isEngineDisposed() {
        return chain.settings().engine().isDisposed();
    }

    /** Such a chain further up has accepted work too, and ends this one when it has passed that on. */
    private boolean isLiveOnSameEngine(Scannable parent) {
        return parent instanceof FusedSubscriber<?, ?> other
                && other.chain.settings().engine().equals(chain.settings().engine())
                && !other.lifecycle.hasReached(State.TERMINATED);
    }

    private boolean readWithLiveValues(T element) {
        Chain.Prepared last = live;
        if (last != null && !last.live().isCurrent()) {
            Chain.Prepared now = chain.prepared();
            batcher.revise(
                    now, now.plan().equals(last.plan()) ? null : now.binding().openInPlaceOf(backlog.channel()));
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

    private void takeTurn() {
        drain.run();
    }

    private void abort(Throwable reason) {
        if (lifecycle.abort(reason)) {
            turns.signal();
        }
    }

    private void refuse(T element) {
        if (lifecycle.isUpstreamDone()) {
            Operators.onNextDropped(element, currentContext());
        } else {
            drain.discard(element);
        }
    }
}
