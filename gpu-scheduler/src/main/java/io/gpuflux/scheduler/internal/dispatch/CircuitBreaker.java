package io.gpuflux.scheduler.internal.dispatch;

import java.time.Duration;

/**
 * Decides when a device is set aside: after three failures in a row, or one timeout. When its pause is over it gets one
 * batch. A success brings it back, and a failure doubles the pause.
 */
final class CircuitBreaker {
    static final long FIRST_PAUSE = Duration.ofSeconds(1).toNanos();
    static final long LONGEST_PAUSE = Duration.ofMinutes(5).toNanos();
    static final int FAILURES_IN_A_ROW = 3;

    private int failures;
    private boolean aside;
    private long pause;
    private long until;

    /**
     * Returns whether the device is to get no batch that can go elsewhere.
     *
     * @param busy whether it has a batch, which after the pause is the one that decides
     */
    boolean isAside(long now, boolean busy) {
        return aside && (busy || now - until < 0);
    }

    /** Whether it has been set aside, and has had no success since. */
    boolean isSuspect() {
        return aside;
    }

    void succeeded() {
        failures = 0;
        aside = false;
    }

    /** Returns true if this failure sets the device aside. */
    boolean failed(boolean timedOut, long now) {
        failures++;
        if (aside ? now - until < 0 : !timedOut && failures < FAILURES_IN_A_ROW) {
            return false;
        }
        pause = aside ? Math.min(2 * pause, LONGEST_PAUSE) : FIRST_PAUSE;
        until = now + pause;
        aside = true;
        return true;
    }
}
