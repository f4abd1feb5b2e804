package io.gpuflux.internal.stream;

import java.util.ArrayList;
import java.util.List;

/**
 * Follows a {@link Trigger} through one subscription: how much is left of each count window, and when the clock ticks.
 * It is told the time, and sets no timer. The batcher's lock guards it.
 */
final class WindowClock {
    static final long NEVER = Trigger.NEVER;

    /** Count windows below this size share a batch and are counted on the host: a launch for each would cost more. */
    static final int SMALLEST_WINDOW_TO_CUT = 8192;

    private static final long NOT_YET = Long.MIN_VALUE;

    private final Trigger trigger;
    private final List<Trigger.Clock> clocks = new ArrayList<>();
    private final List<Long> windowSamples = new ArrayList<>();
    private final boolean needsEveryRow;
    private long passed;
    private long now = NOT_YET;
    private long lastArrival = NOT_YET;
    private long lastTick = NOT_YET;
    private long quietAtLastTick;
    private long wanted = NEVER;

    WindowClock(Trigger trigger) {
        this.trigger = trigger;
        this.needsEveryRow = trigger.parts().anyMatch(Trigger.Survivors.class::isInstance);
        trigger.parts().forEach(part -> {
            if (part instanceof Trigger.Clock clock) {
                clocks.add(clock);
            } else if (part instanceof Trigger.Count count) {
                windowSamples.add(count.samples());
            }
        });
    }

    /** Returns how many samples the next batch may have, if it is to end with a count window. */
    long samplesUntilCut() {
        return samplesLeft(SMALLEST_WINDOW_TO_CUT);
    }

    /** Moves on by a batch's samples, and returns whether they all lie in one window of each count. */
    boolean pass(int samples) {
        boolean inOneWindow = samples <= samplesLeft(1) && !needsEveryRow;
        passed += samples;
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
        boolean ticks = trigger instanceof Trigger.Idle idle ? hasTickedFor(idle) && now > lastTick : hasLeftAPane();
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
        }
        long due = wanted;
        for (Trigger.Clock clock : clocks) {
            Trigger.Steps steps = clock.steps();
            long next = nextBoundary(steps);
            if (next <= steps.firstMillis(steps.pane(lastArrival) + clock.panes())) {
                due = Math.min(due, next);
            }
        }
        return due;
    }

    /** Returns the samples until the first end of a count window that has at least so many. */
    private long samplesLeft(long smallestWindow) {
        long left = NEVER;
        for (long size : windowSamples) {
            left = size < smallestWindow ? left : Math.min(left, size - passed % size);
        }
        return left;
    }

    private boolean hasLeftAPane() {
        boolean left = false;
        for (Trigger.Clock clock : clocks) {
            left |= lastArrival != NOT_YET && now >= nextBoundary(clock.steps());
        }
        return left;
    }

    /** Returns the end of the pane of the last element or tick. */
    private long nextBoundary(Trigger.Steps steps) {
        return steps.firstMillis(steps.pane(Math.max(lastArrival, lastTick)) + 1);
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
