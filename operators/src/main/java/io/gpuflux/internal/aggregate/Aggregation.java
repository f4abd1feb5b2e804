package io.gpuflux.internal.aggregate;

/** What the samples of a window are counted into: one histogram, one for each channel, or one for each key. */
public interface Aggregation<V> {
    Pane<V> open();

    /** Returns how the values of panes merge. */
    Breakdown<V, ?, ?> breakdown();

    /** Whether a pane needs each sample's key. */
    default boolean keyed() {
        return false;
    }

    /** The counts of one stretch of the stream. */
    interface Pane<V> {
        /** Adds some samples. A span that is not {@link Span#divisible} is always added whole. */
        void add(Span span, int from, int to);

        boolean isEmpty();

        /** Returns what it holds, in constant time. */
        Footprint footprint();

        /** Returns the work of making its value. Nothing is added afterwards. */
        Resumable<V> close();
    }
}
