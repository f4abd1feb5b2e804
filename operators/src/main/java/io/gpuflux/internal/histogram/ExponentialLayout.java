package io.gpuflux.internal.histogram;

import static io.gpuflux.scheduler.internal.bins.ExponentialBinning.MAX_SCALE;
import static io.gpuflux.scheduler.internal.bins.ExponentialBinning.MIN_SCALE;

import io.gpuflux.histogram.Bins;

/**
 * Exponential bins.
 *
 * @param scale the scale at which samples are binned; a histogram's own is coarser where the limit needs it
 * @param limit how many buckets the samples of one sign may span
 * @param threshold the greatest magnitude in the zero bucket
 */
public record ExponentialLayout(int scale, int limit, double threshold) implements Bins.Exponential {
    public static final int UNLIMITED = Integer.MAX_VALUE;

    public ExponentialLayout {
        if (scale < MIN_SCALE || scale > MAX_SCALE) {
            throw new IllegalArgumentException(
                    "The scale must be from " + MIN_SCALE + " to " + MAX_SCALE + ", but is " + scale);
        }
        if (limit < 2) {
            throw new IllegalArgumentException(
                    "The bucket limit must be at least 2, as 1.0 is a boundary at every scale, but is " + limit);
        }
        if (!Double.isFinite(threshold) || threshold < 0) {
            throw new IllegalArgumentException(
                    "The zero threshold must be finite and not negative, but is " + threshold);
        }
        threshold = Math.abs(threshold);
    }

    @Override
    public Exponential maxBuckets(int limit) {
        return new ExponentialLayout(scale, limit, threshold);
    }

    @Override
    public Exponential zeroThreshold(double threshold) {
        return new ExponentialLayout(scale, limit, threshold);
    }

    /** Returns by how many steps counts at some scale must be made coarser to keep to the limit. */
    int stepsToFit(int from, Counts negative, Counts positive) {
        int steps = 0;
        while (from - steps > MIN_SCALE && Math.max(negative.span(steps), positive.span(steps)) > limit) {
            steps++;
        }
        return steps;
    }

    @Override
    public String toString() {
        return "exponential(" + scale + ")"
                + (limit == UNLIMITED ? "" : ".maxBuckets(" + limit + ")")
                + (threshold == 0 ? "" : ".zeroThreshold(" + threshold + ")");
    }
}
