package io.gpuflux.internal.stream;

/**
 * Follows a {@link Trigger} through one subscription: how much is left of the count window, and when the clock ticks.
 * It is told the time, and sets no timer. The batcher's lock guards it.
 */
final class WindowClock {
    static final long NEVER = Trigger.NEVER;

    /** Count windows below this size share a batch and are counted on the host: a launch for each would cost more. */
    static final int SMALLEST_WINDOW_TO_CUT = 8192;

    private static final long NOT_YET = Long.MIN_VALUE;

    private final Trigger trigger;
    private final long windowSamples;
    private long samplesLeft;
    private long now = NOT_YET;
    private long lastArrival = NOT_YET;
    private long lastTick = NOT_YET;
    private long quietAtLastTick;
    private long wanted = NEVER;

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

    Backlog.Tick lastTick() {
        return new Backlog.Tick(lastTick, quietAtLastTick);
    }

    /** Adds one tick to those that the trigger brings. */
    void want(long millis) {
        wanted = millis;
    }

    /** An element arrives. Returns whether the clock ticks before it: where the timer is late, or a silence ends. */
    boolean arrive(long millis) {
        now = Math.max(now, millis);
        boolean ticks =
                trigger instanceof Trigger.Idle idle ? hasTickedFor(idle) && now > lastTick : now >= nextBoundary();
        if (ticks) {
            tick();
        }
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
        if (ticks) {
            tick();
        }
        return ticks;
    }

    /** Returns when the next tick is due unless an element comes first, or {@link #NEVER}. */
    long nextTick() {
        if (lastArrival == NOT_YET) {
            return wanted;
        } else if (trigger instanceof Trigger.Idle idle) {
            // What the writer wanted during an earlier silence is out of date.
            return hasTickedFor(idle) ? wanted : lastArrival + idle.millis();
        } else if (trigger instanceof Trigger.Clock clock) {
            Trigger.Steps steps = clock.steps();
            long next = nextBoundary();
            return next <= steps.firstMillis(steps.pane(lastArrival) + clock.panes()) ? Math.min(wanted, next) : wanted;
        }
        return wanted;
    }

    /** Returns the end of the pane of the last element or tick. */
    private long nextBoundary() {
        return lastArrival != NOT_YET && trigger instanceof Trigger.Clock clock
                ? clock.steps().firstMillis(clock.steps().pane(Math.max(lastArrival, lastTick)) + 1)
                : NEVER;
    }

    private boolean hasTickedFor(Trigger.Idle idle) {
        return lastArrival != NOT_YET && lastTick >= lastArrival + idle.millis();
    }

    private void tick() {
        lastTick = now;
        quietAtLastTick = lastArrival == NOT_YET ? 0 : now - lastArrival;
        wanted = NEVER;
    }
}
