package io.gpuflux.internal.aggregate;

/** What the samples of a window are counted into: one histogram, one for each channel, or one for each key. */
public interface Aggregation<V> {
    Pane<V> open();

    V merge(V earlier, V later);

    /** Merges with no limit on keys, for a part of a window: which keys stay depends on what comes before it. */
    default V mergeKeepingKeys(V earlier, V later) {
        return merge(earlier, later);
    }

    /** Whether a pane needs each sample's key. */
    default boolean keyed() {
        return false;
    }

    /** The counts of one stretch of the stream. */
    interface Pane<V> {
        /** Adds some samples. A span that the device has counted is always added whole. */
        void add(Span span, int from, int to);

        boolean isEmpty();

        V snapshot();
    }
}
