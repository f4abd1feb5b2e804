package io.gpuflux.scheduler.internal.math;

import static io.gpuflux.scheduler.internal.math.Cases.when;
import static io.gpuflux.scheduler.internal.math.SplitConstant.LN_2;
import static io.gpuflux.scheduler.internal.math.SplitConstant.LOG10_2;
import static io.gpuflux.scheduler.internal.math.SplitConstant.LOG10_E;

import java.util.function.Function;

/** The logarithms, from {@code log(m / 2^n) = f - f^2 / 2 + tail(f) - n ln 2}, where {@code m = 1 + f}. */
final class Logarithms {
    static final double ROOT_HALF = Math.sqrt(0.5);

    // tail(f) / f^3.
    private static final double[] FLOAT_TAIL = {
        0x1.555548p-2,
        -0x1.000006p-2,
        0x1.99a478p-3,
        -0x1.555c4ep-3,
        0x1.233b76p-3,
        -0x1.fc26a0p-4,
        0x1.e6c068p-4,
        -0x1.de10a6p-4,
        0x1.148558p-4
    };
    // (2 atanh(s) - 2 s) / s^3, in s^2.
    private static final double[] ATANH_TAIL = {
        0x1.5555555555592p-1,
        0x1.999999997ff0bp-2,
        0x1.24924941e2c0cp-2,
        0x1.c71c5212b80a2p-3,
        0x1.74663d55ca3e1p-3,
        0x1.39a1dc6ad2ecep-3,
        0x1.2f0447cd14ca9p-3
    };

    private Logarithms() {}

    static Guarded log(Term x) {
        return fast(x, Logarithms::natural);
    }

    static Term rareLog(Term x) {
        return rare(x, Logarithms::natural);
    }

    static Guarded log10(Term x) {
        return fast(x, Logarithms::decimal);
    }

    static Term rareLog10(Term x) {
        return rare(x, Logarithms::decimal);
    }

    /** What rounding took from {@code 1 + x} is scaled like {@code m} and given back, so a small x is f itself. */
    static Guarded log1p(Term x) {
        Term sum = x.plus(1);
        Normalized parts = Normalized.of(sum.bits(), ROOT_HALF);
        // Twice 2^n, because 2^n itself may be too small to be a normal number.
        Term scale = parts.significandBits()
                .minus(sum.bits())
                .plus(x.format().bits(2))
                .real();
        Term lost = x.minus(sum.minus(1)).times(scale).times(0.5);
        Term negatedF = parts.m().subtractedFrom(1);
        Term f = lost.minus(negatedF);
        // What still does not fit counts through the derivative, 1 / (1 + f), which is near enough to 1 - f.
        Term excess = f.plus(negatedF).minus(lost).times(f.subtractedFrom(1));
        return new Guarded(natural(f, parts.n(), tail(f).minus(excess)), Normalized.guard(sum.bits()));
    }

    static Term rareLog1p(Term x) {
        return limits(x.plus(1)).otherwise(x);
    }

    private static Guarded fast(Term x, Function<Normalized, Term> logarithm) {
        return new Guarded(logarithm.apply(Normalized.of(x.bits(), ROOT_HALF)), Normalized.guard(x.bits()));
    }

    private static Term rare(Term x, Function<Normalized, Term> logarithm) {
        return limits(x)
                .orWhen(x.isFinite(), logarithm.apply(Normalized.ofAny(x, ROOT_HALF)))
                .otherwise(x);
    }

    private static Cases limits(Term x) {
        return when(x.isEqualTo(0), x.constant(Double.NEGATIVE_INFINITY)).orWhen(x.isNegative(), Double.NaN);
    }

    private static Term natural(Normalized x) {
        Term f = x.m().minus(1);
        return natural(f, x.n(), tail(f));
    }

    private static Term natural(Term f, Term n, Term tail) {
        return f.minus(halfSquare(f).minus(tail.minus(LN_2.lowTimes(n)))).minus(LN_2.highTimes(n));
    }

    /** The two large products are exact and so is their sum, which makes the logarithm of a power of ten whole. */
    private static Term decimal(Normalized x) {
        Term f = x.m().minus(1);
        Pair natural = new Pair(f, halfSquare(f)).shortened();
        Term octaves = x.n().negated();
        Pair sum = Pair.sum(LOG10_2.highTimes(octaves), LOG10_E.highTimes(natural.high()));
        Term small =
                LOG10_2.lowTimes(octaves).plus(LOG10_E.lowTimes(natural.high())).minus(sum.excess());
        return sum.high().plus(LOG10_E.times(tail(f).minus(natural.excess())).plus(small));
    }

    private static Term halfSquare(Term f) {
        return f.squared().times(0.5);
    }

    private static Term tail(Term f) {
        if (f.format() == Format.FLOAT) {
            return f.polynomial(FLOAT_TAIL).times(f.squared().times(f));
        }
        // A double would need twenty terms. But log(1 + f) = 2 atanh(s), whose series is odd and converges faster.
        Term s = f.over(f.plus(2));
        return s.squared()
                .polynomial(ATANH_TAIL)
                .times(s.squared())
                .plus(halfSquare(f))
                .times(s);
    }
}
