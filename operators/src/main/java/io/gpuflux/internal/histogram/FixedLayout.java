package io.gpuflux.internal.histogram;

import io.gpuflux.histogram.Bins;
import io.gpuflux.scheduler.internal.bins.Binning;

/** Bins whose buckets are all known in advance. */
public sealed interface FixedLayout extends Bins permits EvenLayout, ListedLayout {
    int MAX_BINS = 1 << 24;

    /** Returns the number of buckets. */
    int size();

    /** Returns the lower bound of bucket i, or for {@link #size} the upper bound of the last. */
    double edge(int i);

    /** Whether buckets are (a, b] and not [a, b). */
    boolean upperInclusive();

    Binning binning();
}
