package io.gpuflux.histogram;

import io.gpuflux.internal.histogram.EvenLayout;
import io.gpuflux.internal.histogram.ExponentialLayout;
import io.gpuflux.internal.histogram.FixedLayout;
import io.gpuflux.internal.histogram.ListedLayout;

/**
 * How a histogram divides samples into buckets. A sample of any type is compared with the boundaries exactly.
 *
 * <p>Bins are immutable, and equal when made by the same factory from the same numbers. Every method here refuses a
 * bad number with an {@link IllegalArgumentException} that names it.
 */
public sealed interface Bins permits Bins.Exponential, FixedLayout {
    /**
     * Returns {@code n} half-open bins [a, b) of equal width. Edge i is the double nearest to the exact
     * {@code lower + i (upper - lower) / n}. Samples below {@code lower} are underflow, and those at or above
     * {@code upper} are overflow.
     *
     * @param lower finite, and below {@code upper}, which is finite too
     * @param n from 1 to 2^24
     */
    static Bins even(double lower, double upper, int n) {
        return new EvenLayout(lower, upper, n);
    }

    /**
     * Returns the half-open bins [a, b) between neighbouring edges, the last bin too. Other samples are underflow or
     * overflow.
     *
     * @param edges from 2 to 2^24 + 1 numbers, strictly ascending; they are copied
     */
    static Bins edges(double... edges) {
        return ListedLayout.edges(edges);
    }

    /**
     * Returns buckets (a, b] like Prometheus' {@code le}: one up to each bound, and one above the last. The outer two
     * have no limit and take the infinities, so there is no underflow or overflow.
     *
     * @param bounds fewer than 2^24 finite numbers, strictly ascending; they are copied
     */
    static Bins upperBounds(double... bounds) {
        return ListedLayout.upperBounds(bounds);
    }

    /**
     * Returns OpenTelemetry's exponential buckets at a fixed scale: bucket i is (base^i, base^(i+1)] with base =
     * 2^(2^-scale). Negative samples go by magnitude into buckets of their own, zeros into the zero bucket, and
     * infinities into underflow and overflow.
     *
     * @param scale from -10 to 10
     */
    static Exponential exponential(int scale) {
        return new ExponentialLayout(scale, ExponentialLayout.UNLIMITED, 0);
    }

    /**
     * Returns exponential buckets for which each histogram takes the finest scale, 8 at most, that fits 160 buckets
     * for each sign. It equals {@code exponential(8).maxBuckets(160)}.
     *
     * <p>One stray sample, tiny or huge, therefore makes every bucket coarser: 1e-15 among values near 100 leaves each
     * bucket 41% wider than the one before. For quantiles of a known accuracy, use {@link #exponential(int)}.
     */
    static Exponential exponential() {
        return exponential(8).maxBuckets(160);
    }

    /** Exponential buckets. Each method returns new bins. */
    sealed interface Exponential extends Bins permits ExponentialLayout {
        /**
         * Makes the scale automatic: a histogram takes the finest one, no finer than these bins', at which the samples
         * of each sign span at most {@code limit} buckets, empty ones between them included. The choice depends on the
         * samples alone, not on their order. It stops at scale -10, where the doubles span three buckets, so a limit of
         * 2 is exceeded by samples that lie both above 1 and at or below 2^-1024.
         *
         * @param limit at least 2
         */
        Exponential maxBuckets(int limit);

        /**
         * Widens the zero bucket to all samples whose magnitude is at most {@code threshold}.
         *
         * @param threshold finite and not negative; the default is 0
         */
        Exponential zeroThreshold(double threshold);
    }
}
