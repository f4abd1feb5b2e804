package io.gpuflux.measure;

import io.gpuflux.scheduler.internal.plan.Moments;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The count, sum, extremes and spread of some values. Immutable. It covers the finite values, and only counts the rest.
 * Counts and extremes are exact; the other figures may differ by rounding with the batching.
 */
public final class Stats {
    /** Values that lie this much nearer to each other than to zero lose digits in a plain sum. */
    private static final double CLUSTERED = 1024;

    private final Moments moments;

    Stats(Moments moments) {
        this.moments = moments;
    }

    /** Returns the number of finite values. */
    public long count() {
        return moments.count();
    }

    /** Returns the number of NaNs and infinities. */
    public long nonFinite() {
        return moments.nonFinite();
    }

    /** Returns the sum of the finite values, or 0 if there is none. */
    public double sum() {
        return moments.sum();
    }

    /** Returns the least finite value, or NaN if there is none. */
    public double min() {
        return count() == 0 ? Double.NaN : moments.min();
    }

    /** Returns the greatest finite value, or NaN if there is none. */
    public double max() {
        return count() == 0 ? Double.NaN : moments.max();
    }

    /** Returns the mean of the finite values, or NaN if there is none. It is not finite if their sum and their spread both overflow. */
    public double mean() {
        if (!Double.isFinite(sum()) && !Double.isFinite(moments.offset())) {
            return sum();
        }
        boolean clustered = max() - min() < Math.abs(moments.pivot()) / CLUSTERED;
        double mean = clustered || !Double.isFinite(sum()) ? moments.pivot() + moments.offset() : sum() / count();
        return Math.max(min(), Math.min(max(), mean));
    }

    /**
     * Returns the population variance of the finite values, or NaN if there is none. It stays accurate for values far
     * from zero, such as 10^12 plus small numbers. It is infinite if the squares of their distances overflow.
     */
    public double variance() {
        return moments.squares() / count();
    }

    /** Returns the square root of the {@link #variance}. */
    public double stddev() {
        return Math.sqrt(variance());
    }

    /** Returns the root mean square of the finite values, or NaN if there is none. It is infinite if the variance is. */
    public double rms() {
        return Math.hypot(mean(), stddev());
    }

    /** Returns the stats of these values and the other's together. */
    public Stats merge(Stats other) {
        return new Stats(moments.merge(other.moments));
    }

    /** Two are equal when all their figures are. */
    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Stats stats && figures().equals(stats.figures());
    }

    @Override
    public int hashCode() {
        return figures().hashCode();
    }

    @Override
    public String toString() {
        return "Stats[count=" + count() + (nonFinite() > 0 ? ", nonFinite=" + nonFinite() : "") + ", min=" + min()
                + ", mean=" + mean() + ", max=" + max() + ", stddev=" + stddev() + "]";
    }

    private List<Number> figures() {
        return List.of(count(), nonFinite(), sum(), min(), max(), mean(), variance());
    }
}
