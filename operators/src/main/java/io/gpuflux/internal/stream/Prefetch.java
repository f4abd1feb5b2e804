package io.gpuflux.internal.stream;

import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Subscription;
import reactor.core.scheduler.Schedulers;

/**
 * Requests from upstream, apart from downstream's demand, which counts elements and cannot bound bytes.
 *
 * <p>The rule: when half of the outstanding demand has been met, top it up to the least of three limits. They are the
 * room in memory; one more than has come so far, so that demand starts at 1 and doubles; and a cap, which bounds the
 * damage when elements suddenly grow.
 *
 * <p>Upstream's own thread requests, inside {@code onNext}, so a source that cannot wait finds demand for its next
 * element. Requests must be serial, so any other thread that was requesting just then would leave that source without.
 * Another thread therefore steps in only to restart a source that has stopped for lack of room.
 */
final class Prefetch {
    /** Demand cannot be taken back, so this many may come past the budget when small arrays turn large. */
    static final int MOST_ARRAYS = 32;

    static final int MOST_ITEMS = 4096;

    /** A synchronous source emits inside request, so a shared thread is given up after this many requests. */
    private static final int REQUESTS_IN_A_TURN = 32;

    /** Or after this long, if its elements are slow to make or to read. */
    private static final long NANOS_IN_A_TURN = 10_000_000;

    private final Subscription upstream;
    private final LongSupplier room;
    private final int cap;
    private final Executor executor;
    private final LongSupplier clock;
    private final Runnable resuming;
    private final AtomicInteger wip = new AtomicInteger();
    private final AtomicBoolean outOfRoom = new AtomicBoolean();
    private final AtomicLong received = new AtomicLong();
    private volatile long requested;
    private volatile long topUpAt;

    /** The non-blocking thread that is subscribing to upstream, and its rounds so far. */
    private volatile @Nullable Thread subscribing;

    private int subscribingRounds;
    private long subscribedAt;
    private boolean subscribingGaveWay;

    /** It runs {@code resuming} just before it restarts a source that had been left with no demand. */
    Prefetch(
            Subscription upstream,
            LongSupplier room,
            int cap,
            Executor executor,
            LongSupplier clock,
            Runnable resuming) {
        this.resuming = resuming;
        this.clock = clock;
        this.upstream = upstream;
        this.room = room;
        this.cap = cap;
        this.executor = executor;
    }

    /**
     * Subscribes to upstream. A synchronous source emits inside that call for as long as it is asked to, so a shared
     * thread asks for one turn, lets the source run dry, and leaves the rest to the executor.
     */
    void subscribe(Runnable subscription) {
        subscribing = Schedulers.isInNonBlockingThread() ? Thread.currentThread() : null;
        subscribedAt = clock.getAsLong();
        try {
            subscription.run();
        } finally {
            subscribing = null;
            if (subscribingGaveWay) {
                executor.execute(() -> run(true));
            }
        }
    }

    void onSubscribe() {
        topUp(false);
    }

    void onElement() {
        long count = received.getPlain() + 1;
        received.setRelease(count);
        if (count >= topUpAt) {
            // Whoever requests sets this anew. Until then only the last element that was asked for must ask again.
            topUpAt = requested;
            topUp(false);
        }
    }

    /** Memory has been freed. The executor requests, so that a synchronous source does not hold up the caller. */
    void onRoom() {
        if (outOfRoom.compareAndSet(true, false)) {
            executor.execute(() -> topUp(true));
        }
    }

    long received() {
        return received.get();
    }

    /** Whether upstream is silent only because nothing has been requested of it. */
    boolean isPaused() {
        return requested == received.get();
    }

    /** With {@code shared}, the thread is the executor's, and is given up after a turn. */
    private void topUp(boolean shared) {
        if (wip.getAndIncrement() == 0) {
            run(shared);
        }
    }

    private void run(boolean shared) {
        long start = shared ? clock.getAsLong() : 0;
        for (int round = 0; !shared || !isTurnOver(round++, start); ) {
            if (Thread.currentThread().equals(subscribing) && isTurnOver(subscribingRounds++, subscribedAt)) {
                subscribingGaveWay = true;
                return;
            }
            int missed = wip.get();
            long count = received.get();
            long outstanding = requested - count;
            long limit = limit(count);
            if (limit == 0 && outstanding <= 0) {
                // Room that was freed before the flag went up has woken nobody, so look once more.
                outOfRoom.set(true);
                limit = limit(count);
                outOfRoom.compareAndSet(true, limit == 0);
            }
            long more = outstanding <= limit / 2 ? limit - outstanding : 0;
            if (shared && more > 0 && outstanding <= 0 && count > 0) {
                resuming.run();
            }
            requested = count + outstanding + more;
            topUpAt = requested - limit / 2;
            if (more > 0) {
                upstream.request(more);
            } else if (received.get() == count && wip.addAndGet(-missed) == 0) {
                return;
            }
        }
        executor.execute(() -> run(true));
    }

    /** The first request of a turn is always made, so that a source gets on however slow the machine. */
    private boolean isTurnOver(int rounds, long startNanos) {
        return rounds >= REQUESTS_IN_A_TURN || (rounds > 0 && clock.getAsLong() - startNanos > NANOS_IN_A_TURN);
    }

    private long limit(long count) {
        return Math.min(Math.min(count + 1, cap), room.getAsLong());
    }
}
