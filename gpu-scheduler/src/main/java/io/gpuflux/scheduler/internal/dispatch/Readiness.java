package io.gpuflux.scheduler.internal.dispatch;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Whether one channel's kernels are there on one device. Guarded by the scheduler's lock. */
final class Readiness {
    private static final int ATTEMPTS = 3;
    private static final long FIRST_PAUSE = Duration.ofSeconds(10).toNanos();
    private static final int MOST_DOUBLINGS = 6;

    private enum State {
        COLD,
        BUILDING,
        READY,
        FAILED
    }

    final long context;
    private State state;
    private int failures;
    private long retryAt;
    private @Nullable RuntimeException failure;

    Readiness(long context, boolean built) {
        this.context = context;
        state = built ? State.READY : State.COLD;
    }

    boolean isReady() {
        return state == State.READY;
    }

    boolean isBuilding() {
        return state == State.BUILDING;
    }

    @Nullable
    RuntimeException failure() {
        return failure;
    }

    /** Returns true if the caller is to start a build. */
    boolean claimBuild(long now) {
        boolean due = state == State.COLD || (state == State.FAILED && now - retryAt >= 0);
        if (due) {
            state = State.BUILDING;
        }
        return due;
    }

    void built() {
        state = State.READY;
    }

    void ran() {
        failures = 0;
    }

    /** The first failures are tried again at once; later and hopeless ones after a pause that doubles. */
    void failed(boolean hopeless, RuntimeException reason, long now) {
        failure = reason;
        failures = Math.max(failures + 1, hopeless ? ATTEMPTS : 0);
        if (failures < ATTEMPTS) {
            state = State.COLD;
        } else {
            state = State.FAILED;
            retryAt = now + (FIRST_PAUSE << Math.min(failures - ATTEMPTS, MOST_DOUBLINGS));
        }
    }
}
