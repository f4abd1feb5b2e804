package io.gpuflux.internal.stream;

import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Subscription;
import reactor.core.scheduler.Schedulers;

/**
 * Requests from upstream, apart from downstream's demand, which counts elements and cannot bound bytes. It asks for one
 * element and then doubles, since the size of the next is unknown; it stays within the batcher's room, and under a cap
 * that bounds the damage when elements suddenly grow.
 */
final class Prefetch {
    static final int MOST_ARRAYS = 256;
    static final int MOST_ITEMS = 4096;

    /** A synchronous source emits inside request, so a shared thread is given up after this many requests. */
    private static final int REQUESTS_IN_A_TURN = 32;

    private final Subscription upstream;
    private final LongSupplier room;
    private final int cap;
    private final Consumer<Runnable> worker;
    private final AtomicInteger wip = new AtomicInteger();
    private final AtomicBoolean scheduled = new AtomicBoolean();
    private final AtomicLong received = new AtomicLong();
    private volatile long requested;
    private volatile long refillAt;
    private volatile boolean shortOfRoom;

    /** The non-blocking thread that is subscribing to upstream, and its rounds so far. */
    private volatile @Nullable Thread subscribing;

    private int subscribingRounds;

    Prefetch(Subscription upstream, LongSupplier room, int cap, Consumer<Runnable> worker) {
        this.upstream = upstream;
        this.room = room;
        this.cap = cap;
        this.worker = worker;
    }

    /**
     * Subscribes to upstream. A synchronous source emits inside that call for as long as it is asked to, so a shared
     * thread asks for one turn, lets the source run dry, and leaves the rest to the worker.
     */
    void subscribe(Runnable subscription) {
        subscribing = Schedulers.isInNonBlockingThread() ? Thread.currentThread() : null;
        try {
            subscription.run();
        } finally {
            subscribing = null;
            if (subscribingRounds > REQUESTS_IN_A_TURN) {
                worker.accept(this::takeTurn);
            }
        }
    }

    /** Counts an element. It requests on upstream's own thread, which keeps a source that cannot wait supplied. */
    void onElement() {
        long count = received.getPlain() + 1;
        received.setRelease(count);
        if (count >= refillAt) {
            // Whoever requests sets this anew. Until then only the last element that was asked for must ask again.
            refillAt = requested;
            refill();
        }
    }

    void refill() {
        if (wip.getAndIncrement() == 0) {
            run(Long.MAX_VALUE);
        }
    }

    /** Requests on the worker, so that a synchronous source does not hold up the caller. */
    void refillLater() {
        // While the worker requests, upstream's own thread cannot, so it steps in only where room was lacking.
        if (shortOfRoom && scheduled.compareAndSet(false, true)) {
            worker.accept(() -> {
                scheduled.set(false);
                if (wip.getAndIncrement() == 0) {
                    takeTurn();
                }
            });
        }
    }

    boolean isPaused() {
        return requested == received.get();
    }

    private void takeTurn() {
        run(REQUESTS_IN_A_TURN);
    }

    private void run(long mostRequests) {
        for (long round = 0; round < mostRequests; round++) {
            if (Thread.currentThread().equals(subscribing) && ++subscribingRounds > REQUESTS_IN_A_TURN) {
                return;
            }
            int missed = wip.get();
            long count = received.get();
            long wanted = Math.min(count + 1, cap);
            long window = Math.min(wanted, room.getAsLong());
            shortOfRoom = window < wanted;
            if (window < wanted) {
                // Room that was freed before the flag went up has woken nobody.
                window = Math.min(wanted, room.getAsLong());
            }
            long outstanding = requested - count;
            long more = outstanding <= window / 2 ? window - outstanding : 0;
            requested = count + outstanding + more;
            refillAt = requested - window / 2;
            if (more > 0) {
                upstream.request(more);
            } else if (received.get() == count && wip.addAndGet(-missed) == 0) {
                return;
            }
        }
        worker.accept(this::takeTurn);
    }
}
