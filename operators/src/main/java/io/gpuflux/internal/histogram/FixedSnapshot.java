package io.gpuflux.internal.histogram;

import io.gpuflux.histogram.Bucket;
import io.gpuflux.histogram.Histogram;
import java.util.List;
import java.util.OptionalInt;

/** A histogram over fixed bins. Its groups are the finite underflow, the non-empty buckets and the finite overflow. */
public final class FixedSnapshot extends Snapshot {
    private final FixedLayout layout;

    /** The finite samples in each bucket. */
    final Counts finiteCounts;

    FixedSnapshot(FixedLayout layout, Counts finiteCounts, Totals totals) {
        super(totals, finiteCounts.total());
        this.layout = layout;
        this.finiteCounts = finiteCounts;
    }

    @Override
    public FixedLayout bins() {
        return layout;
    }

    @Override
    public OptionalInt scale() {
        return OptionalInt.empty();
    }

    @Override
    public long underflow() {
        return totals.below() + totals.negativeInfinite() - infiniteInFirstBucket();
    }

    @Override
    public long overflow() {
        return totals.above() + totals.positiveInfinite() - infiniteInLastBucket();
    }

    @Override
    public List<Bucket> buckets() {
        Counts counts = allCounts();
        return new BucketView(layout.size(), index -> bucket(index, counts.countAt(index)));
    }

    @Override
    public long[] counts() {
        return allCounts().dense(0, layout.size());
    }

    @Override
    List<Bucket> nonEmptyBuckets() {
        Counts counts = allCounts();
        return new BucketView(counts.size(), entry -> bucket(counts.index(entry), counts.count(entry)));
    }

    @Override
    int groups() {
        return finiteCounts.size() + 2;
    }

    @Override
    long groupCount(int group) {
        return group == 0 ? totals.below() : group == groups() - 1 ? totals.above() : finiteCounts.count(group - 1);
    }

    @Override
    Range groupRange(int group) {
        int index = group == 0 ? -1 : group == groups() - 1 ? layout.size() : finiteCounts.index(group - 1);
        double lower = index < 0 ? Double.NEGATIVE_INFINITY : layout.edge(index);
        double upper = index == layout.size() ? Double.POSITIVE_INFINITY : layout.edge(index + 1);
        return layout.upperInclusive() ? new Range(Math.nextUp(lower), upper) : new Range(lower, Math.nextDown(upper));
    }

    @Override
    Histogram plus(Snapshot other) {
        if (other instanceof FixedSnapshot fixed && layout.equals(fixed.layout)) {
            return new FixedSnapshot(layout, finiteCounts.plus(fixed.finiteCounts), totals.plus(fixed.totals));
        }
        throw unlike(other);
    }

    @Override
    List<Object> state() {
        return List.of(layout, finiteCounts, totals);
    }

    private Bucket bucket(int index, long count) {
        return new Bucket(index, layout.edge(index), layout.edge(index + 1), count);
    }

    private Counts allCounts() {
        return finiteCounts.plus(new Counts.Builder(2)
                .add(0, infiniteInFirstBucket())
                .add(layout.size() - 1, infiniteInLastBucket())
                .build());
    }

    private long infiniteInFirstBucket() {
        return layout.edge(0) == Double.NEGATIVE_INFINITY ? totals.negativeInfinite() : 0;
    }

    private long infiniteInLastBucket() {
        return layout.upperInclusive() ? totals.positiveInfinite() : 0;
    }
}
