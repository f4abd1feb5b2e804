package io.gpuflux.scheduler.internal.bins;

import java.math.BigInteger;

/**
 * The edges of even bins: edge i is the double nearest to the exact lower + i (upper - lower) / bins, ties to even.
 *
 * <p>An edge is computed on demand, in fixed point with three 62-bit digits, and rounded once. The lowest bit is worth
 * 2^-183 of the larger limit. With up to 2^24 bins, that leaves over 70 bits in an edge even where the limits nearly
 * cancel. A limit too small for this precision can do no more than break a tie, so only its sign is kept.
 */
public final class EvenEdges {
    private static final int DIGIT = 62;
    private static final long DIGIT_MASK = (1L << DIGIT) - 1;
    private static final int PRECISION = 183;
    private static final int FRACTION = 52;

    private record Digits(long high, long middle, long low) {
        static Digits of(BigInteger value) {
            return new Digits(
                    value.shiftRight(2 * DIGIT).longValue(),
                    value.shiftRight(DIGIT).longValue() & DIGIT_MASK,
                    value.longValue() & DIGIT_MASK);
        }
    }

    private final double lower;
    private final double upper;
    private final int bins;
    private final int lowestBitExponent;
    private final Digits start;
    private final Digits step;
    private final long stepRemainder;

    /** Takes finite limits in ascending order, and from 1 to 2^24 bins. */
    public EvenEdges(double lower, double upper, int bins) {
        this.lower = lower;
        this.upper = upper;
        this.bins = bins;
        lowestBitExponent = Math.max(Math.getExponent(lower), Math.getExponent(upper)) - PRECISION;
        BigInteger first = fixedPoint(lower);
        BigInteger[] width = fixedPoint(upper).subtract(first).divideAndRemainder(BigInteger.valueOf(bins));
        start = Digits.of(first);
        step = Digits.of(width[0]);
        stepRemainder = width[1].longValue();
    }

    public int bins() {
        return bins;
    }

    /** Returns an edge, from 0 to {@link #bins}. */
    public double edge(int i) {
        if (i == 0 || i == bins) {
            return i == 0 ? lower : upper;
        }
        long remainder = stepRemainder * i;
        long whole = remainder / bins;
        long low = start.low + ((step.low * i) & DIGIT_MASK) + whole;
        long middle = start.middle + ((step.middle * i) & DIGIT_MASK) + carry(step.low, i) + (low >>> DIGIT);
        long high = start.high + step.high * i + carry(step.middle, i) + (middle >>> DIGIT);
        // The last bit is a sticky bit: set if the division was inexact, so that the edge is not rounded as a tie.
        low = (low & DIGIT_MASK) | (whole * bins == remainder ? 0 : 1);
        middle &= DIGIT_MASK;
        if (high >= 0) {
            return nearest(high, middle, low, lowestBitExponent);
        }
        low = -low;
        middle = -middle + (low >> DIGIT);
        high = -high + (middle >> DIGIT);
        return 0.0 - nearest(high, middle & DIGIT_MASK, low & DIGIT_MASK, lowestBitExponent);
    }

    private BigInteger fixedPoint(double limit) {
        int lastPlace = Math.max(Math.getExponent(limit), Double.MIN_EXPONENT) - FRACTION;
        long significand = (long) Math.scalb(limit, -lastPlace);
        return lastPlace < lowestBitExponent
                ? BigInteger.valueOf(Long.signum(significand))
                : BigInteger.valueOf(significand).shiftLeft(lastPlace - lowestBitExponent);
    }

    private static long carry(long digit, int factor) {
        return (Math.multiplyHigh(digit, factor) << (Long.SIZE - DIGIT)) | ((digit * factor) >>> DIGIT);
    }

    /** Rounds a magnitude whose lowest bit is worth 2^exponent. */
    private static double nearest(long high, long middle, long low, int exponent) {
        if (high == 0) {
            return (middle | low) == 0 ? 0 : nearest(middle, low, 0, exponent - DIGIT);
        }
        int shift = Long.numberOfLeadingZeros(high) - (Long.SIZE - DIGIT);
        long sticky = (((middle << shift) & DIGIT_MASK) | low) == 0 ? 0 : 1;
        long leading = (high << shift) | (middle >>> (DIGIT - shift)) | sticky;
        int aboveSubnormal = exponent + 3 * DIGIT - 1 - shift - Double.MIN_EXPONENT;
        int dropped = Math.min(DIGIT - 1 - FRACTION + Math.max(0, -aboveSubnormal), Long.SIZE - 1);
        long significand = (leading + (1L << (dropped - 1)) - 1 + ((leading >>> dropped) & 1)) >>> dropped;
        return Double.longBitsToDouble(significand + ((long) Math.max(0, aboveSubnormal) << FRACTION));
    }
}
