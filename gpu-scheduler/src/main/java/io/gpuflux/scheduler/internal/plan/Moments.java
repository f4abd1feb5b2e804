package io.gpuflux.scheduler.internal.plan;

/**
 * The count, extremes, sum and spread of some finite values, and the count of the values that were not finite.
 *
 * <p>The spread is taken about a <em>pivot</em>, which is one of the values. Squares about zero would cancel, and lose
 * the variance of 10^12 plus small numbers. About one of n values, they lose at most a factor of n in accuracy.
 *
 * @param min with {@code max}, ordered as by {@link Math#min}; with no values they are positive and negative infinity
 * @param offset the mean less the pivot, which has the digits that the mean has no room for
 * @param squares the sum of the squared distances from the mean
 */
public record Moments(
        long count, long nonFinite, double sum, double min, double max, double pivot, double offset, double squares) {
    public static final Moments NONE =
            new Moments(0, 0, 0, Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY, 0, 0, 0);

    /** Makes moments from the sums of the values' distances from a pivot, and of the squares of those. */
    public static Moments about(
            double pivot,
            double distances,
            double squares,
            long count,
            long nonFinite,
            double sum,
            double min,
            double max) {
        double offset = count == 0 ? 0 : distances / count;
        return new Moments(count, nonFinite, sum, min, max, pivot, offset, spread(squares - distances * offset));
    }

    /** Takes the moments of a range of samples. A NaN is left out altogether, and an infinity counts as not finite. */
    public static Moments of(double[] samples, int from, int to) {
        return NONE.plus(samples, from, to);
    }

    /** Adds a range of samples, as {@link #of} takes them. The more came before, the fewer are new extremes, which are slow. */
    public Moments plus(double[] samples, int from, int to) {
        int dropped = 0;
        int infinite = 0;
        double first = Double.NaN;
        double distances = 0;
        double squared = 0;
        double total = 0;
        double least = min;
        double greatest = max;
        for (int i = from; i < to && !Double.isFinite(first); i++) {
            first = samples[i];
        }
        for (int i = from; i < to; i++) {
            double value = samples[i];
            // One well-predicted test passes over all but NaNs, infinities and values at or past the extremes.
            if (!(value > least && value < greatest)) {
                if (!Double.isFinite(value)) {
                    dropped += Double.isNaN(value) ? 1 : 0;
                    infinite += Double.isNaN(value) ? 0 : 1;
                    continue;
                }
                least = Math.min(least, value);
                greatest = Math.max(greatest, value);
            }
            double distance = value - first;
            total += value;
            distances += distance;
            squared += distance * distance;
        }
        int added = to - from - dropped - infinite;
        return merge(about(added == 0 ? 0 : first, distances, squared, added, infinite, total, least, greatest));
    }

    /** Returns these moments as those of so many values in all, the rest of which were not finite. */
    public Moments among(long values) {
        return new Moments(count, values - count, sum, min, max, pivot, offset, squares);
    }

    /**
     * Returns the moments of both sets of values, by the formula of Chan, Golub and LeVeque.
     *
     * @throws ArithmeticException if a count would not fit a long
     */
    public Moments merge(Moments other) {
        long all = Math.addExact(count, other.count);
        long allNonFinite = Math.addExact(nonFinite, other.nonFinite);
        if (count == 0 || other.count == 0) {
            return (count == 0 ? other : this).among(Math.addExact(all, allNonFinite));
        }
        double apart = (other.pivot - pivot) + (other.offset - offset);
        double share = (double) other.count / all;
        return new Moments(
                all,
                allNonFinite,
                sum + other.sum,
                Math.min(min, other.min),
                Math.max(max, other.max),
                pivot,
                offset + apart * share,
                spread(squares + other.squares + apart * apart * count * share));
    }

    /** Rounding may take a sum of squares below zero, and an overflow makes it NaN. */
    private static double spread(double squares) {
        return Double.isNaN(squares) || Double.isInfinite(squares) ? Double.POSITIVE_INFINITY : Math.max(0, squares);
    }
}
