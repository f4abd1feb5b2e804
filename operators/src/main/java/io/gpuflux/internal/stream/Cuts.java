package io.gpuflux.internal.stream;

/**
 * What an outlet's windows need of the batcher. A size of 0 means that there is no such need.
 *
 * @param samples the size of a count window
 * @param stepMillis no batch may span a multiple of this on the clock, and each is followed by a tick
 * @param spanMillis for how long ticks go on after the start of the last step with an element
 * @param idleMillis how long upstream may be quiet before a tick
 * @param stamped whether work carries its {@link Arrivals}
 * @param keyed whether the rows of one batch go to different histograms
 */
public record Cuts(long samples, long stepMillis, long spanMillis, long idleMillis, boolean stamped, boolean keyed) {
    public static final Cuts NONE = new Cuts(0, 0, 0, 0, false, false);

    static final long NEVER = Long.MAX_VALUE;

    boolean separates(long earlier, long later) {
        return stepMillis > 0
                && later != earlier
                && earlier != Long.MIN_VALUE
                && stepStart(later) != stepStart(earlier);
    }

    /** Returns when the next tick is due, given the last element's arrival and the last tick after it, if later. */
    long nextTick(long lastArrival, long lastTick) {
        if (stepMillis > 0) {
            long next = stepStart(Math.max(lastArrival, lastTick)) + stepMillis;
            return next <= stepStart(lastArrival) + spanMillis ? next : NEVER;
        }
        return idleMillis > 0 && lastTick <= lastArrival ? lastArrival + idleMillis : NEVER;
    }

    private long stepStart(long millis) {
        return millis - Math.floorMod(millis, stepMillis);
    }
}
