package io.gpuflux.internal.stream;

/** What, besides their data, closes an outlet's windows, and so where batches must end and when the clock must tick. */
public sealed interface Trigger {
    /** The time of a tick that never comes. */
    long NEVER = Long.MAX_VALUE;

    /** Nothing does, so the clock is never read. */
    record None() implements Trigger {}

    /** Nothing does, but windows need to know when each sample arrived. So do those of all the triggers below. */
    record ArrivalsOnly() implements Trigger {}

    /** A window closes after so many samples. */
    record Count(long samples) implements Trigger {}

    /** The clock ticks at the start of each pane, for as long as a window of so many panes holds an element. */
    record Clock(Steps steps, int panes) implements Trigger {}

    /** The clock ticks once when upstream has been quiet for so long, although it was asked for more. */
    record Idle(long millis) implements Trigger {}

    /** Cuts time into consecutively numbered panes. */
    interface Steps {
        /** Returns the number of the pane that holds a time. */
        long pane(long epochMillis);

        /** Returns the first millisecond of a pane, since the epoch. */
        long firstMillis(long pane);
    }
}
