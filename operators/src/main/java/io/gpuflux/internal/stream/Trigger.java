package io.gpuflux.internal.stream;

/** What, besides their data, closes an outlet's windows, and so where batches must end and when the clock must tick. */
public sealed interface Trigger {
    /** Nothing does, so the clock is never read. */
    record None() implements Trigger {}

    /** Nothing does, but windows need to know when each sample arrived. So do those of all the triggers below. */
    record ArrivalsOnly() implements Trigger {}

    /** A window closes after so many samples. */
    record Count(long samples) implements Trigger {}

    /** The clock ticks at each multiple of a step, for as long as a window of this size holds an element. */
    record Clock(long stepMillis, long sizeMillis) implements Trigger {
        long stepStart(long millis) {
            return millis - Math.floorMod(millis, stepMillis);
        }
    }

    /** The clock ticks once when upstream has been quiet for so long, although it was asked for more. */
    record Idle(long millis) implements Trigger {}
}
