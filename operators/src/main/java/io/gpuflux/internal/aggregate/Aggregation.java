package io.gpuflux.internal.aggregate;

/** What the samples of a window are counted into: one series, or one for each key. */
public interface Aggregation<V> {
    Pane<V> open();

    /** Returns how the values of panes merge. */
    Breakdown<V, ?, ?> breakdown();

    /** The counts of one stretch of the stream. */
    interface Pane<V> {
        /** Adds some entries. A span that is not {@link Span#divisible} is always added whole. */
        void add(Span span, int from, int to);

        boolean isEmpty();

        /** Whether a key has a series of its own. */
        default boolean has(Object key) {
            return false;
        }

        /** Returns what it holds, in constant time. */
        Footprint footprint();

        /** Returns the work of making its value. Nothing is added afterwards. */
        Resumable<V> close();
    }
}
