package io.gpuflux.internal.histogram;

import io.gpuflux.histogram.Bucket;
import io.gpuflux.histogram.Histogram;
import io.gpuflux.scheduler.internal.bins.ExponentialBinning;
import java.util.Arrays;
import java.util.List;
import java.util.OptionalInt;

/** A histogram over exponential bins. Its groups are its non-empty buckets. */
public final class ExponentialSnapshot extends Snapshot {
    private static final int ZERO_INDEX = Integer.MIN_VALUE;

    private final ExponentialLayout layout;
    private final int scale;
    private final Counts negative;
    private final Counts positive;

    private ExponentialSnapshot(ExponentialLayout layout, int scale, Counts negative, Counts positive, Totals totals) {
        super(totals, Math.addExact(negative.total(), positive.total()));
        this.layout = layout;
        this.scale = scale;
        this.negative = negative;
        this.positive = positive;
    }

    /** Returns the histogram of counts at some scale, made as much coarser as the layout's limit needs. */
    static ExponentialSnapshot fitted(
            ExponentialLayout layout, int scale, Counts negative, Counts positive, Totals totals) {
        int steps = layout.stepsToFit(scale, negative, positive);
        return new ExponentialSnapshot(layout, scale - steps, negative.coarser(steps), positive.coarser(steps), totals);
    }

    /** Returns the counts of negative samples, by their magnitude's index. */
    public Counts negative() {
        return negative;
    }

    public Counts positive() {
        return positive;
    }

    public long zero() {
        return totals.zero();
    }

    @Override
    public ExponentialLayout bins() {
        return layout;
    }

    @Override
    public OptionalInt scale() {
        return OptionalInt.of(scale);
    }

    @Override
    public long underflow() {
        return totals.negativeInfinite();
    }

    @Override
    public long overflow() {
        return totals.positiveInfinite();
    }

    @Override
    public List<Bucket> buckets() {
        return new BucketView(groups(), this::bucket);
    }

    @Override
    public long[] counts() {
        long[] counts = new long[groups()];
        Arrays.setAll(counts, this::groupCount);
        return counts;
    }

    @Override
    List<Bucket> nonEmptyBuckets() {
        return buckets();
    }

    @Override
    int groups() {
        return firstPositive() + positive.size();
    }

    @Override
    long groupCount(int group) {
        if (group < negative.size()) {
            return negative.count(negative.size() - 1 - group);
        }
        return group < firstPositive() ? zero() : positive.count(group - firstPositive());
    }

    @Override
    Range groupRange(int group) {
        Bucket bucket = bucket(group);
        return new Range(
                group >= firstPositive() ? Math.nextUp(bucket.lower()) : bucket.lower(),
                group < negative.size() ? Math.nextDown(bucket.upper()) : bucket.upper());
    }

    @Override
    Histogram plus(Snapshot snapshot) {
        if (!(snapshot instanceof ExponentialSnapshot other) || layout.threshold() != other.layout.threshold()) {
            throw unlike(snapshot);
        }
        ExponentialLayout both = new ExponentialLayout(
                Math.min(layout.scale(), other.layout.scale()),
                Math.min(layout.limit(), other.layout.limit()),
                layout.threshold());
        int common = Math.min(scale, other.scale);
        return fitted(
                both,
                common,
                negative.coarser(scale - common).plus(other.negative.coarser(other.scale - common)),
                positive.coarser(scale - common).plus(other.positive.coarser(other.scale - common)),
                totals.plus(other.totals));
    }

    @Override
    List<Object> state() {
        return List.of(layout, scale, negative, positive, totals);
    }

    private int firstPositive() {
        return negative.size() + (zero() == 0 ? 0 : 1);
    }

    private Bucket bucket(int group) {
        long count = groupCount(group);
        if (group < negative.size()) {
            int index = negative.index(negative.size() - 1 - group);
            return new Bucket(index, -bound(index + 1), 0.0 - bound(index), count);
        }
        if (group < firstPositive()) {
            return new Bucket(ZERO_INDEX, 0.0 - layout.threshold(), layout.threshold(), count);
        }
        int index = positive.index(group - firstPositive());
        return new Bucket(index, bound(index), bound(index + 1), count);
    }

    /** Returns a bucket's lower bound, which is the zero threshold if that lies within the bucket. */
    private double bound(int index) {
        return Math.max(ExponentialBinning.boundary(index, scale), layout.threshold());
    }
}
