package io.gpuflux.internal.histogram;

/**
 * What a histogram knows besides the counts of its indexed buckets.
 *
 * @param below the finite samples under fixed bins, as {@code above} counts those over them
 * @param zero the zero bucket of exponential bins
 * @param sum with {@code min} and {@code max}, of the finite samples; with none they are 0, positive infinity and
 *     negative infinity
 */
public record Totals(
        long nan,
        long negativeInfinite,
        long positiveInfinite,
        long below,
        long above,
        long zero,
        double sum,
        double min,
        double max) {

    /** Returns the number of samples counted here. */
    long count() {
        long infinite = Math.addExact(negativeInfinite, positiveInfinite);
        return Math.addExact(Math.addExact(nan, infinite), Math.addExact(Math.addExact(below, above), zero));
    }

    /** The caller has checked that the two counts add up within a long. */
    Totals plus(Totals other) {
        return new Totals(
                nan + other.nan,
                negativeInfinite + other.negativeInfinite,
                positiveInfinite + other.positiveInfinite,
                below + other.below,
                above + other.above,
                zero + other.zero,
                sum + other.sum,
                Math.min(min, other.min),
                Math.max(max, other.max));
    }
}
