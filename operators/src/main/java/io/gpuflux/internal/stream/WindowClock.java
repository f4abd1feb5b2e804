package io.gpuflux.internal.stream;

/**
 * Follows a {@link Trigger} through one subscription: how much is left of the count window, and when the clock ticks.
 * It is told the time, and sets no timer. The batcher's lock guards it.
 */
final class WindowClock {
    static final long NEVER = Long.MAX_VALUE;

    /** Count windows below this size share a batch and are counted on the host: a launch for each would cost more. */
    static final int SMALLEST_WINDOW_TO_CUT = 8192;

    private static final long NOT_YET = Long.MIN_VALUE;

    private final Trigger trigger;
    private final long windowSamples;
    private long samplesLeft;
    private long now = NOT_YET;
    private long lastArrival = NOT_YET;
    private long lastTick = NOT_YET;

    WindowClock(Trigger trigger) {
        this.trigger = trigger;
        this.windowSamples = trigger instanceof Trigger.Count count ? count.samples() : NEVER;
        this.samplesLeft = windowSamples;
    }

    /** Returns how many samples the next batch may have, if it is to end with its count window. */
    long samplesUntilCut() {
        return windowSamples >= SMALLEST_WINDOW_TO_CUT ? samplesLeft : NEVER;
    }

    /** Moves on by a batch's samples, and returns whether they all lie in one count window. */
    boolean pass(int samples) {
        boolean inOneWindow = samples <= samplesLeft;
        samplesLeft = Math.floorMod(samplesLeft - samples - 1, windowSamples) + 1;
        return inOneWindow;
    }

    /** Returns the latest time that it was told. A wall clock can be set back, and windows must still come in order. */
    long now() {
        return now;
    }

    /** An element arrives. Returns whether the clock ticks before it, which happens where the timer is late. */
    boolean arrive(long millis) {
        now = Math.max(now, millis);
        boolean ticks = lastArrival != NOT_YET
                && trigger instanceof Trigger.Clock clock
                && clock.steps().pane(now) != clock.steps().pane(Math.max(lastArrival, lastTick));
        lastTick = ticks ? now : lastTick;
        lastArrival = now;
        return ticks;
    }

    /** A timer has run. Returns whether the clock ticks. A source that was asked for nothing does not count as idle. */
    boolean wake(long millis, boolean upstreamPaused) {
        now = Math.max(now, millis);
        if (upstreamPaused && trigger instanceof Trigger.Idle) {
            lastArrival = now;
        }
        boolean ticks = now >= nextTick();
        lastTick = ticks ? now : lastTick;
        return ticks;
    }

    /** Returns when the next tick is due unless an element comes first, or {@link #NEVER}. */
    long nextTick() {
        if (trigger instanceof Trigger.Clock clock) {
            Trigger.Steps steps = clock.steps();
            long next = steps.pane(Math.max(lastArrival, lastTick)) + 1;
            return next <= steps.pane(lastArrival) + clock.panes() ? steps.firstMillis(next) : NEVER;
        }
        return trigger instanceof Trigger.Idle idle && lastTick <= lastArrival ? lastArrival + idle.millis() : NEVER;
    }
}
