package io.gpuflux.internal.stream;

import io.gpuflux.scheduler.internal.dispatch.Engine;
import io.gpuflux.scheduler.internal.plan.Plan;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Subscription;
import reactor.core.CoreSubscriber;
import reactor.core.Scannable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Operators;
import reactor.util.context.Context;

/**
 * One subscription to a chain. An element goes through the inlet's reader to the {@link Batcher}, waits in the
 * {@link Backlog} for its result, and leaves through the {@link Drain} and the outlet's writer.
 */
public final class FusedSubscriber<T, R> implements CoreSubscriber<T>, Subscription, Scannable {
    private final CoreSubscriber<? super R> actual;
    private final Chain<T, R> chain;
    private final ReactorThreads workers;
    private final Drain<R> drain;
    private final Operators.DeferredSubscription upstream = new Operators.DeferredSubscription();
    private final AtomicBoolean subscribed = new AtomicBoolean();
    private final Engine.Channel channel;
    private final Backlog backlog;
    private final Batcher batcher;
    private final Inlet.Reader<T> reader;
    private final Prefetch prefetch;

    /** Upstream has sent its last signal. */
    private volatile boolean done;

    /** Upstream has been told to stop. */
    private volatile boolean stopped;

    private volatile boolean shuttingDown;
    private volatile boolean started;

    /** Throws if the scheduler has been disposed. */
    public FusedSubscriber(CoreSubscriber<? super R> actual, Chain<T, R> chain, Plan plan) {
        this.actual = actual;
        this.chain = chain;
        Settings settings = chain.settings();
        Inlet.Format format = chain.inlet().format();
        Events events = new Events();
        workers = new ReactorThreads(events::onDisposed);
        drain = new Drain<>(actual, chain.outlet().open(plan), events, workers);
        try {
            channel = settings.engine().open(plan, settings.tuning(), events);
        } catch (RuntimeException refused) {
            workers.dispose();
            throw refused;
        }
        backlog = new Backlog(plan, channel, drain::signal);
        batcher = new Batcher(chain, plan, BatchLimits.of(chain, plan, channel), backlog, events);
        reader = chain.inlet().open(batcher);
        boolean items = format.kind() == Inlet.Kind.ITEMS || format.kind() == Inlet.Kind.GATHERED_ITEMS;
        prefetch = new Prefetch(
                upstream,
                () -> batcher.room() * chain.inlet().elementsInAnArray(),
                items ? Prefetch.MOST_ITEMS : Prefetch.MOST_ARRAYS,
                workers::request);
    }

    /** Subscribes downstream first, so that it can cancel, or be failed, while upstream is still connecting. */
    public void start() {
        actual.onSubscribe(this);
        drain.start();
        started = true;
        if (shuttingDown) {
            shutDown();
        }
    }

    public void subscribeTo(Flux<? extends T> source) {
        try {
            prefetch.subscribe(() -> source.subscribe(this));
        } catch (Throwable thrownBySource) {
            onError(Drain.deliverable(thrownBySource));
        }
    }

    @Override
    public Context currentContext() {
        return actual.currentContext();
    }

    @Override
    public void onSubscribe(Subscription subscription) {
        if (!subscribed.compareAndSet(false, true)) {
            subscription.cancel();
            Operators.reportSubscriptionSet();
        } else if (upstream.set(subscription)) {
            prefetch.refill();
        }
    }

    @Override
    public void onNext(T element) {
        if (done) {
            Operators.onNextDropped(element, currentContext());
            return;
        }
        try {
            if (stopped || !reader.read(element)) {
                Operators.onDiscard(element, currentContext());
                return;
            }
        } catch (Throwable thrown) {
            stopUpstream();
            batcher.end(Operators.onOperatorError(null, Drain.deliverable(thrown), element, currentContext()));
            Operators.onDiscard(element, currentContext());
            return;
        }
        prefetch.onElement();
    }

    @Override
    public void onError(Throwable error) {
        if (done) {
            Operators.onErrorDropped(error, currentContext());
            return;
        }
        done = true;
        batcher.end(error);
    }

    @Override
    public void onComplete() {
        if (done) {
            return;
        }
        done = true;
        try {
            reader.finish();
            batcher.end(null);
        } catch (RuntimeException incomplete) {
            batcher.end(incomplete);
        }
    }

    @Override
    public void request(long n) {
        if (Operators.validate(n)) {
            drain.request(n);
        }
    }

    @Override
    public void cancel() {
        drain.cancel();
        stopUpstream();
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
            return drain.isCancelled();
        } else if (key == Attr.TERMINATED) {
            return drain.isTerminated();
        }
        return key == Attr.RUN_STYLE ? Attr.RunStyle.ASYNC : null;
    }

    @Override
    public String stepName() {
        return chain.name();
    }

    private void stopUpstream() {
        stopped = true;
        if (!done) {
            upstream.cancel();
        }
    }

    /** A live chain further up on this scheduler has accepted work too, and ends this one when it has passed that on. */
    private void shutDown() {
        if (parents()
                .noneMatch(parent -> parent instanceof FusedSubscriber<?, ?> other
                        && other.chain
                                .settings()
                                .engine()
                                .equals(chain.settings().engine())
                        && !other.drain.isTerminated())) {
            stopUpstream();
            batcher.end(new RejectedExecutionException("The GpuScheduler was disposed before the stream ended"));
        }
    }

    private void discard(PendingResult work, int processed) {
        chain.inlet()
                .discard(
                        work.batches.get(0),
                        work.columns,
                        processed,
                        element -> Operators.onDiscard(element, currentContext()));
    }

    /** Connects the parts to each other and to the engine. */
    private final class Events implements Engine.Listener, Drain.Source, Batcher.Timers {
        @Override
        public void onShutdown() {
            shuttingDown = true;
            if (started) {
                shutDown();
            }
        }

        @Override
        public void onDisposed(RuntimeException reason) {
            drain.abort(reason);
        }

        @Override
        public @Nullable PendingResult next() {
            PendingResult work = backlog.pollFinished();
            if (work != null && !work.batches.isEmpty() && work.error() != null) {
                stopUpstream();
                discard(work, work.processedElements());
            }
            return work;
        }

        @Override
        public void consumed(PendingResult work) {
            batcher.recycle(work);
            backlog.release(work);
            if (!done) {
                prefetch.refillLater();
            }
        }

        @Override
        public void progress() {
            batcher.sendIfOverdue();
        }

        @Override
        public void stop() {
            PendingResult open = batcher.abandon();
            stopUpstream();
            for (PendingResult work = backlog.pollAny(); work != null; work = backlog.pollAny()) {
                if (!work.batches.isEmpty()) {
                    discard(work, 0);
                }
            }
            if (open != null) {
                discard(open, 0);
            }
        }

        @Override
        public void close() {
            channel.close();
            workers.dispose();
        }

        @Override
        public long nanos() {
            return workers.now(TimeUnit.NANOSECONDS);
        }

        @Override
        public long epochMillis() {
            return workers.now(TimeUnit.MILLISECONDS);
        }

        @Override
        public void after(long nanos, Runnable task) {
            workers.after(nanos, task);
        }

        @Override
        public boolean isPaused() {
            return prefetch.isPaused();
        }
    }
}
