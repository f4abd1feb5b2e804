package io.gpuflux.histogram;

import io.gpuflux.internal.histogram.Accumulator;
import io.gpuflux.internal.histogram.HistogramBytes;
import io.gpuflux.internal.histogram.Snapshot;
import java.util.List;
import java.util.OptionalInt;

/**
 * Immutable, exact counts of samples. Its memory follows the buckets that hold samples.
 *
 * <p>Histograms are equal when their bins, scale, counts, sum, minimum and maximum are. The same samples added in
 * another order may give a sum that differs by rounding.
 */
public sealed interface Histogram permits Snapshot {
    /** Returns a histogram of no samples, from which to start merging. */
    static Histogram empty(Bins bins) {
        return Accumulator.of(bins).snapshot();
    }

    /**
     * Reads what {@link #toBytes} wrote, in this or any earlier release.
     *
     * @throws IllegalArgumentException if the bytes are damaged, or of a later version of the format
     */
    static Histogram fromBytes(byte[] bytes) {
        return HistogramBytes.read(bytes);
    }

    /** Returns the bins that the samples were counted in. */
    Bins bins();

    /** Returns the scale of an exponential histogram's buckets, and nothing for fixed bins. */
    OptionalInt scale();

    /** Returns the number of all samples: those in buckets, underflow, overflow and NaNs. */
    long total();

    /** Returns the number of samples below every bucket. */
    long underflow();

    /** Returns the number of samples above every bucket. */
    long overflow();

    /** Returns the number of NaNs. */
    long nan();

    /** Returns the sum of the finite samples, in buckets or not; 0 if there is none. */
    double sum();

    /** Returns the least finite sample, or NaN if there is none. */
    double min();

    /** Returns the greatest finite sample, or NaN if there is none. */
    double max();

    /** Returns the mean of the finite samples, or NaN if there is none. */
    double mean();

    /**
     * Returns an unmodifiable view of the buckets, ascending by value: all of a fixed layout, and the non-empty ones of
     * an exponential one.
     */
    List<Bucket> buckets();

    /** Returns the counts of {@link #buckets}, in a new array. */
    long[] counts();

    /**
     * Estimates the sample of rank ceil(q n) among the n that are not NaN, where a product that is a whole number but
     * for rounding is that number. The estimate lies in that sample's bucket, where underflow and overflow count as
     * buckets, and is then clamped to [min, max]. 0 gives {@link #min} and 1 gives {@link #max}. With no finite sample
     * it is NaN.
     *
     * @throws IllegalArgumentException unless q is from 0 to 1
     */
    double quantile(double q);

    /**
     * Estimates how many samples are at or below a value. Only the share of the value's own bucket is estimated, so the
     * result is exact at the top of a bucket, below {@link #min} and from {@link #max} on.
     *
     * @throws IllegalArgumentException if the value is NaN
     */
    long rank(double value);

    /**
     * Returns the histogram of the samples of both. Exponential ones merge at the coarser scale, made coarser still if
     * the smaller of their bucket limits needs it.
     *
     * @throws IllegalArgumentException unless the bins are equal, or both exponential with the same zero threshold
     * @throws ArithmeticException if the total would not fit a long
     */
    Histogram merge(Histogram other);

    /** Returns a compact, versioned and checksummed form, from which {@link #fromBytes} makes an equal histogram. */
    byte[] toBytes();
}
