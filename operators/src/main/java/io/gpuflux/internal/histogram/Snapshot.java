package io.gpuflux.internal.histogram;

import io.gpuflux.histogram.Bucket;
import io.gpuflux.histogram.Histogram;
import java.util.AbstractList;
import java.util.List;
import java.util.Objects;
import java.util.RandomAccess;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * What histograms of all layouts share. For estimates, a layout presents its finite samples as ascending
 * <em>groups</em>, each a count and a range: its non-empty buckets, and what lies outside them.
 */
public abstract sealed class Snapshot implements Histogram permits FixedSnapshot, ExponentialSnapshot {
    /** The objects of a histogram with no buckets, and its entry in a map or a queue. */
    private static final int FIXED_BYTES = 240;

    final Totals totals;
    private final long total;

    /** The least and the greatest double that a group can hold. */
    record Range(double least, double greatest) {}

    Snapshot(Totals totals, long inBuckets) {
        this.totals = totals;
        this.total = Math.addExact(totals.count(), inBuckets);
    }

    /** Estimates the heap that a histogram takes. */
    public static long bytesOf(Histogram histogram) {
        return FIXED_BYTES + (long) (Integer.BYTES + Long.BYTES) * ((Snapshot) histogram).groups();
    }

    abstract int groups();

    abstract long groupCount(int group);

    abstract Range groupRange(int group);

    /** Merges with a histogram whose total can be added to this one's. */
    abstract Histogram plus(Snapshot other);

    abstract List<Bucket> nonEmptyBuckets();

    /** Returns the parts that equal histograms have in common. */
    abstract List<Object> state();

    @Override
    public final long total() {
        return total;
    }

    @Override
    public final long nan() {
        return totals.nan();
    }

    final long finite() {
        return total - totals.nan() - totals.negativeInfinite() - totals.positiveInfinite();
    }

    @Override
    public final double sum() {
        return totals.sum();
    }

    @Override
    public final double min() {
        return finite() == 0 ? Double.NaN : totals.min();
    }

    @Override
    public final double max() {
        return finite() == 0 ? Double.NaN : totals.max();
    }

    @Override
    public final double mean() {
        return sum() / (double) finite();
    }

    @Override
    public final double quantile(double q) {
        if (!(q >= 0 && q <= 1)) {
            throw new IllegalArgumentException("A quantile must be from 0 to 1, but is " + q);
        }
        long rank = rankOf(q, (double) (total - nan())) - totals.negativeInfinite();
        if (q == 1 || rank > finite()) {
            return max();
        }
        if (rank <= 0) {
            return min();
        }
        int group = 0;
        while (rank > groupCount(group)) {
            rank -= groupCount(group++);
        }
        Range range = occupied(group);
        // The samples are taken to be evenly spread over the range. Halving keeps the width from overflowing.
        double share = ((double) rank - 0.5) / (double) groupCount(group);
        double half = (range.greatest / 2 - range.least / 2) * share;
        return Math.min(range.least + half + half, range.greatest);
    }

    @Override
    public final long rank(double value) {
        if (Double.isNaN(value)) {
            throw new IllegalArgumentException("NaN has no rank");
        }
        long rank = totals.negativeInfinite() + (value == Double.POSITIVE_INFINITY ? totals.positiveInfinite() : 0);
        for (int group = 0; group < groups(); group++) {
            long count = groupCount(group);
            if (count == 0) {
                continue;
            }
            Range range = occupied(group);
            if (value < range.greatest) {
                double share = (value / 2 - range.least / 2) / (range.greatest / 2 - range.least / 2);
                return rank + (share > 0 ? Math.min(count, Math.round(share * (double) count)) : 0);
            }
            rank += count;
        }
        return rank;
    }

    @Override
    public final Histogram merge(Histogram other) {
        if (total + other.total() < 0) {
            throw new ArithmeticException("Totals of " + total + " and " + other.total() + " overflow a long");
        }
        return plus((Snapshot) other);
    }

    @Override
    public final byte[] toBytes() {
        return HistogramBytes.write(this);
    }

    @Override
    public final boolean equals(@Nullable Object object) {
        return object instanceof Snapshot other && state().equals(other.state());
    }

    @Override
    public final int hashCode() {
        return state().hashCode();
    }

    @Override
    public final String toString() {
        StringBuilder text = new StringBuilder("Histogram[").append(bins());
        scale().ifPresent(scale -> text.append(", scale=").append(scale));
        text.append(", total=").append(total);
        appendUnlessZero(text, "underflow", underflow());
        appendUnlessZero(text, "overflow", overflow());
        appendUnlessZero(text, "nan", nan());
        if (finite() > 0) {
            text.append(", min=" + min() + ", mean=" + mean() + ", max=" + max());
        }
        List<Bucket> buckets = nonEmptyBuckets();
        String shown = Excerpt.of(buckets.size(), i -> {
            Bucket bucket = buckets.get(i);
            return bucket.lower() + ".." + bucket.upper() + ": " + bucket.count();
        });
        return text.append(", buckets={").append(shown).append("}]").toString();
    }

    final IllegalArgumentException unlike(Snapshot other) {
        return new IllegalArgumentException(
                "Histograms with unlike bins cannot be merged: " + bins() + " and " + other.bins());
    }

    /** Returns ceil(q n), but for the rounding of q and of the product: as doubles, 0.07 times 100 is above 7. */
    private static long rankOf(double q, double n) {
        double product = q * n;
        double whole = Math.rint(product);
        return (long) (whole > 0 && Math.abs(product - whole) <= n * Math.ulp(1.0) ? whole : Math.ceil(product));
    }

    /** Returns a group's range, narrowed to the least and greatest samples. */
    private Range occupied(int group) {
        Range range = groupRange(group);
        return new Range(clamped(range.least), clamped(range.greatest));
    }

    private double clamped(double value) {
        return Math.min(Math.max(value, totals.min()), totals.max());
    }

    private static void appendUnlessZero(StringBuilder text, String name, long count) {
        if (count != 0) {
            text.append(", ").append(name).append('=').append(count);
        }
    }

    /** An unmodifiable list that makes each bucket when it is asked for. */
    static final class BucketView extends AbstractList<Bucket> implements RandomAccess {
        private final int size;
        private final IntFunction<Bucket> bucket;

        BucketView(int size, IntFunction<Bucket> bucket) {
            this.size = size;
            this.bucket = bucket;
        }

        @Override
        public Bucket get(int position) {
            return bucket.apply(Objects.checkIndex(position, size));
        }

        @Override
        public int size() {
            return size;
        }
    }
}
