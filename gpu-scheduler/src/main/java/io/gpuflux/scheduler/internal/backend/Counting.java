package io.gpuflux.scheduler.internal.backend;

import io.gpuflux.scheduler.internal.plan.Batch;

/** Decides, for every back end, whether a histogram comes back as counts or as each row's bucket. */
public final class Counting {
    /** A row's bucket code and its summand. */
    public static final int BUCKET_BYTES = Integer.BYTES + Double.BYTES;

    /** A sum, a minimum, a maximum and a range of buckets. */
    private static final int SUMMARY_BYTES = 32;

    private Counting() {}

    /** Returns whether to count: where the batch allows it, and the counters are no more bytes than its rows' buckets. */
    public static boolean pays(Batch batch, long rows, long counters) {
        return batch.aggregable() && counters * Integer.BYTES <= rows * BUCKET_BYTES;
    }

    /** Returns the same for a batch that is counted in so many parts, each with its own counters and their summary. */
    public static boolean paysByCell(long rows, long parts, long counters) {
        return parts * (counters * Integer.BYTES + SUMMARY_BYTES) <= rows * BUCKET_BYTES;
    }
}
