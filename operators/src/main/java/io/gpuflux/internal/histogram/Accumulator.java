package io.gpuflux.internal.histogram;

import static io.gpuflux.scheduler.internal.bins.Binning.DROPPED;
import static io.gpuflux.scheduler.internal.bins.Binning.FIRST_BUCKET;

import io.gpuflux.histogram.Bins;
import io.gpuflux.histogram.Histogram;
import io.gpuflux.scheduler.internal.bins.Binning;
import io.gpuflux.scheduler.internal.bins.ExponentialBinning;
import io.gpuflux.scheduler.internal.bins.Tally;
import io.gpuflux.scheduler.internal.plan.Output;
import java.util.Objects;
import java.util.function.LongConsumer;

/**
 * Adds up the codes of a {@link #binning} into a histogram. It is for one thread at a time.
 *
 * <p>Under a bucket limit, the scale is lowered only when the counters are rearranged, so it may be finer than the
 * limit allows. A snapshot lowers it the rest of the way, so its scale does not depend on the order of the samples.
 */
public final class Accumulator {
    /** The objects of an accumulator with no buckets. */
    private static final int FIXED_BYTES = 300;

    private final Bins bins;
    private final LongConsumer grown;
    private final int origin;

    /** 1 where the lowest bit of a code is a sign, and otherwise 0. */
    private final int signBits;

    /** How far a code is shifted to give its bucket: by the sign bit, and by each step that the scale has dropped. */
    private int shift;

    private final BucketCounters positive;
    private final BucketCounters negative;
    private final long[] special;
    private long reportedBytes;
    private boolean empty = true;
    private double sum;
    private double min = Double.POSITIVE_INFINITY;
    private double max = Double.NEGATIVE_INFINITY;

    private Accumulator(Bins bins, int origin, int signBits, LongConsumer grown) {
        this.bins = bins;
        this.origin = origin;
        this.signBits = signBits;
        this.shift = signBits;
        this.positive = new BucketCounters();
        this.negative = new BucketCounters();
        this.special = new long[FIRST_BUCKET];
        this.grown = grown;
        reportGrowth();
    }

    /** Returns what back ends run to compute the codes that an accumulator of these bins takes. */
    public static Binning binning(Bins bins) {
        return Objects.requireNonNull(bins, "bins") instanceof ExponentialLayout exponential
                ? ExponentialBinning.of(exponential.scale(), exponential.threshold())
                : ((FixedLayout) bins).binning();
    }

    public static Accumulator of(Bins bins) {
        return of(bins, more -> {});
    }

    /** Returns one that reports every change in its {@link #bytes}, so that an owner of many need not add them up. */
    public static Accumulator of(Bins bins, LongConsumer grown) {
        if (Objects.requireNonNull(bins, "bins") instanceof ExponentialLayout exponential) {
            return new Accumulator(bins, ExponentialBinning.origin(exponential.scale()), 1, grown);
        }
        return new Accumulator(bins, FIRST_BUCKET, 0, grown);
    }

    public void add(Tally tally) {
        for (int code = DROPPED + 1; code < FIRST_BUCKET; code++) {
            if (tally.special()[code] != 0) {
                count(code, tally.special()[code]);
            }
        }
        int[] counts = tally.counts();
        if (signBits == 0 && positive.addAll(tally.firstCode() - origin, counts)) {
            for (int i = 0; empty && i < counts.length; i++) {
                empty = counts[i] == 0;
            }
        } else {
            for (int i = 0; i < counts.length; i++) {
                if (counts[i] != 0) {
                    count(tally.firstCode() + i, counts[i]);
                }
            }
        }
        reportGrowth();
        sum += tally.sum();
        min = Math.min(min, tally.min());
        max = Math.max(max, tally.max());
    }

    /** Counts one sample, unless it was dropped. A value that is not finite stays out of sum, minimum and maximum. */
    public void add(int code, double value) {
        if (code == DROPPED) {
            return;
        }
        count(code, 1);
        // One well-predicted test passes over all but NaNs, infinities and values at or past the extremes.
        if (value > min && value < max) {
            sum += value;
        } else if (Double.isFinite(value)) {
            sum += value;
            min = Math.min(min, value);
            max = Math.max(max, value);
        }
    }

    public void add(int[] codes, double[] values, int from, int to) {
        for (int i = from; i < to; i++) {
            add(codes[i], values[i]);
        }
    }

    /** Adds the counts of some cells. */
    public void add(Output.Tallied cells, int from, int to) {
        int[] codes = cells.codes();
        int[] counts = cells.counts();
        for (int entry = cells.starts()[from], end = cells.starts()[to]; entry < end; entry++) {

            entry = positive.addWhileDense(codes, counts, entry, end, origin, shift, signBits);
            if (entry < end && codes[entry] != DROPPED) {
                count(codes[entry], counts == null ? 1 : counts[entry]);
            }
        }
        for (int cell = from; cell < to; cell++) {
            sum += cells.sum(cell);
            min = Math.min(min, cells.min(cell));
            max = Math.max(max, cells.max(cell));
        }
    }

    public boolean isEmpty() {
        return empty;
    }

    /** Estimates the heap that it takes. */
    public long bytes() {
        return FIXED_BYTES + positive.bytes() + negative.bytes();
    }

    /** Returns the histogram of the samples so far. More may be added afterwards. */
    public Histogram snapshot() {
        Totals totals = new Totals(
                special[Binning.NAN],
                special[Binning.NEGATIVE_INFINITY],
                special[Binning.POSITIVE_INFINITY],
                special[Binning.UNDERFLOW],
                special[Binning.OVERFLOW],
                special[Binning.ZERO],
                sum,
                min,
                max);
        return bins instanceof ExponentialLayout layout
                ? ExponentialSnapshot.fitted(layout, scale(layout), negative.counts(), positive.counts(), totals)
                : new FixedSnapshot((FixedLayout) bins, positive.counts(), totals);
    }

    private void count(int code, long count) {
        empty = false;
        if (code < FIRST_BUCKET) {
            special[code] += count;
            return;
        }
        BucketCounters side = (code & signBits) == 0 ? positive : negative;
        if (!side.add((code - origin) >> shift, count)) {
            rearrange(side);
        }
    }

    private void rearrange(BucketCounters crowded) {
        Counts counts = crowded.counts();
        int steps =
                bins instanceof ExponentialLayout layout ? layout.stepsToFit(scale(layout), counts, Counts.NONE) : 0;
        crowded.reset(counts.coarser(steps));
        if (steps > 0) {
            BucketCounters other = crowded == positive ? negative : positive;
            other.reset(other.counts().coarser(steps));
            shift += steps;
        }
        reportGrowth();
    }

    private void reportGrowth() {
        long bytes = bytes();
        grown.accept(bytes - reportedBytes);
        reportedBytes = bytes;
    }

    private int scale(ExponentialLayout layout) {
        return layout.scale() - (shift - signBits);
    }
}
