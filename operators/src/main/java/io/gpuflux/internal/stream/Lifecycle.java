package io.gpuflux.internal.stream;

import java.util.concurrent.atomic.AtomicReferenceFieldUpdater;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Subscription;

/** How far one subscription has come, from its start to its end. Any thread may move it on, even if the heap is full. */
final class Lifecycle {
    /** A subscription only ever moves down this list. */
    enum State {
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

    private static final AtomicReferenceFieldUpdater<Lifecycle, State> STATE =
            AtomicReferenceFieldUpdater.newUpdater(Lifecycle.class, State.class, "state");

    private static final AtomicReferenceFieldUpdater<Lifecycle, @Nullable Throwable> ABORT_REASON =
            AtomicReferenceFieldUpdater.newUpdater(Lifecycle.class, Throwable.class, "abortReason");

    private final Subscription upstream;
    private volatile State state = State.SUBSCRIBING;

    /** Upstream has sent its last signal, and so is not to be cancelled. */
    private volatile boolean done;

    private volatile @Nullable Throwable abortReason;

    Lifecycle(Subscription upstream) {
        this.upstream = upstream;
    }

    boolean is(State wanted) {
        return state == wanted;
    }

    boolean hasReached(State least) {
        return state.compareTo(least) >= 0;
    }

    /** Moves on to a state unless it has reached that already, and returns whether it moved. */
    boolean advanceTo(State later) {
        for (State now = state; now.compareTo(later) < 0; now = state) {
            if (STATE.compareAndSet(this, now, later)) {
                return true;
            }
        }
        return false;
    }

    /** Cancels upstream, and returns whether elements were still being taken. */
    boolean stopInput() {
        boolean wasOpen = advanceTo(State.FLUSHING);
        if (!done) {
            upstream.cancel();
        }
        return wasOpen;
    }

    /** Takes note of upstream's last signal, and returns whether elements were still being taken. */
    boolean endInput() {
        boolean wasOpen = advanceTo(State.FLUSHING);
        if (wasOpen) {
            done = true;
        }
        return wasOpen;
    }

    boolean isUpstreamDone() {
        return done;
    }

    /** Returns whether the drain has yet to learn of it. Of two reasons the first stays, as the drain may have read it. */
    boolean abort(Throwable reason) {
        if (hasReached(State.ABORTING)) {
            return false;
        }
        ABORT_REASON.compareAndSet(this, null, reason);
        advanceTo(State.ABORTING);
        return true;
    }

    @Nullable
    Throwable abortReason() {
        return abortReason;
    }

    void cancel() {
        state = State.CANCELLED;
    }
}
