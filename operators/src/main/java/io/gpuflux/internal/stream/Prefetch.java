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
    static final int MOST_ARRAYS = 256;
    static final int MOST_ITEMS = 4096;

    /** A synchronous source emits inside request, so a shared thread is given up after this many requests. */
    private static final int REQUESTS_IN_A_TURN = 32;

    private final Subscription upstream;
    private final LongSupplier room;
    private final int cap;
    private final Executor executor;
    private final AtomicInteger wip = new AtomicInteger();
    private final AtomicBoolean outOfRoom = new AtomicBoolean();
    private final AtomicLong received = new AtomicLong();
    private volatile long requested;
    private volatile long topUpAt;

    /** The non-blocking thread that is subscribing to upstream, and its rounds so far. */
    private volatile @Nullable Thread subscribing;

    private int subscribingRounds;

    Prefetch(Subscription upstream, LongSupplier room, int cap, Executor executor) {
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
        try {
            subscription.run();
        } finally {
            subscribing = null;
            if (subscribingRounds > REQUESTS_IN_A_TURN) {
                executor.execute(() -> run(REQUESTS_IN_A_TURN));
            }
        }
    }

    void onSubscribe() {
        topUp(Long.MAX_VALUE);
    }

    void onElement() {
        long count = received.getPlain() + 1;
        received.setRelease(count);
        if (count >= topUpAt) {
            // Whoever requests sets this anew. Until then only the last element that was asked for must ask again.
            topUpAt = requested;
            topUp(Long.MAX_VALUE);
        }
    }

    /** Memory has been freed. The executor requests, so that a synchronous source does not hold up the caller. */
    void onRoom() {
        if (outOfRoom.compareAndSet(true, false)) {
            executor.execute(() -> topUp(REQUESTS_IN_A_TURN));
        }
    }

    long received() {
        return received.get();
    }

    /** Whether upstream is silent only because nothing has been requested of it. */
    boolean isPaused() {
        return requested == received.get();
    }

    private void topUp(long mostRounds) {
        if (wip.getAndIncrement() == 0) {
            run(mostRounds);
        }
    }

    private void run(long mostRounds) {
        for (long round = 0; round < mostRounds; round++) {
            if (Thread.currentThread().equals(subscribing) && ++subscribingRounds > REQUESTS_IN_A_TURN) {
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
            requested = count + outstanding + more;
            topUpAt = requested - limit / 2;
            if (more > 0) {
                upstream.request(more);
            } else if (received.get() == count && wip.addAndGet(-missed) == 0) {
                return;
            }
        }
        executor.execute(() -> run(REQUESTS_IN_A_TURN));
    }

    private long limit(long count) {
        return Math.min(Math.min(count + 1, cap), room.getAsLong());
    }
}
