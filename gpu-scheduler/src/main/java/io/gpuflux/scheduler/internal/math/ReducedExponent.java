package io.gpuflux.scheduler.internal.math;

/**
 * An exponent written as {@code k ln 2 + r}, with {@code k} whole and {@code |r| <= ln 2 / 2}, so that its exponential
 * is {@code 2^k exp(r)}.
 *
 * @param shifted a number whose low bits are the biased exponent of 2^k
 */
record ReducedExponent(Term shifted, Pair r) {
    private static final double LOG2_E = 0x1.71547652b82fep+0;

    // (exp(r) - 1 - r) / r^2, weighted for expm1, which asks more of it than exp does.
    private static final double[] FLOAT_TAIL = {
        0x1.fffffep-2, 0x1.5554b4p-3, 0x1.5556f2p-5, 0x1.12253ep-7, 0x1.6b9c46p-10
    };
    private static final double[] DOUBLE_TAIL = {
        0x1.0000000000005p-1, 0x1.555555555554fp-3, 0x1.5555555552273p-5, 0x1.1111111114e3ap-7, 0x1.6c16c17ec7f54p-10,
        0x1.a01a0186c0783p-13, 0x1.a019a7cd488ccp-16, 0x1.71de677281261p-19, 0x1.28a178296171ep-22,
                0x1.ae97486f22704p-26
    };

    static ReducedExponent of(Term x) {
        return of(x, 0);
    }

    /** Reduces the exponent of {@code 2^doublings exp(x)}. */
    static ReducedExponent of(Term x, int doublings) {
        Format format = x.format();
        double shift = format.rounder() + format.bias + doublings;
        Term shifted = x.times(LOG2_E).plus(shift);
        Term k = shifted.minus(shift);
        return new ReducedExponent(
                shifted, new Pair(x.minus(SplitConstant.LN_2.highTimes(k)), SplitConstant.LN_2.lowTimes(k)));
    }

    static double[] tail(Format accuracy) {
        return accuracy.pick(FLOAT_TAIL, DOUBLE_TAIL);
    }

    /** Returns the reduction of an exponent that is smaller by a very little. */
    ReducedExponent minus(Term small) {
        return new ReducedExponent(shifted, r.minus(small));
    }

    /** Returns {@code exp(r) - 1}. */
    Pair expm1() {
        return expm1(shifted.format());
    }

    Pair expm1(Format accuracy) {
        Term rounded = r.rounded();
        return new Pair(
                r.high(), r.excess().minus(rounded.polynomial(tail(accuracy)).times(rounded.squared())));
    }

    /** Returns a guard that {@code k} is within these bounds. */
    Term guard(int least, int greatest) {
        double shift = shifted.format().rounder() + shifted.format().bias;
        return shifted.bits().guard(shift + least, shift + greatest);
    }

    /** Returns a guard that {@code 2^k} is a normal number. */
    Term guard() {
        return guard(1 - shifted.format().bias, shifted.format().bias);
    }

    /** Returns the bits of {@code 2^k}, where that is a normal number. */
    Term powerBits() {
        return shifted.bits().shiftLeft(shifted.format().fractionBits);
    }

    Term power() {
        return powerBits().real();
    }

    /** Returns {@code 2^k x}. The power comes as two factors, so that the product overflows and underflows properly. */
    Term scale(Term x) {
        Format format = x.format();
        Term both = shifted.bits().plus(format.bias);
        Term first = both.shiftRight(1);
        Term second = both.minus(first);
        return x.times(first.shiftLeft(format.fractionBits).real())
                .times(second.shiftLeft(format.fractionBits).real());
    }
}
