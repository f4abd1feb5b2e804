package io.gpuflux.scheduler.internal.math;

import static io.gpuflux.scheduler.internal.math.Cases.when;
import static io.gpuflux.scheduler.internal.math.SplitConstant.QUARTER_PI;

/** The inverse functions. Each result is a multiple of pi/4, plus an odd polynomial of an argument up to 1/2. */
final class InverseTrigonometry {
    // (asin t - t) / t^3, in t^2.
    private static final double[] FLOAT_ARCSINE = {
        0x1.5555cap-3, 0x1.33016ap-4, 0x1.748a34p-5, 0x1.8bb4b0p-6, 0x1.59cd26p-5
    };
    private static final double[] DOUBLE_ARCSINE = {
        0x1.5555555555387p-3,
        0x1.333333336f86cp-4,
        0x1.6db6db41d50d3p-5,
        0x1.f1c72c6cf30b0p-6,
        0x1.6e89ef81aad9dp-6,
        0x1.1c6c2752534c3p-6,
        0x1.c6f8858028689p-7,
        0x1.8ee4766077f50p-7,
        0x1.aab53a7243b70p-8,
        0x1.40b0db0a00b67p-6,
        -0x1.0af346f06d744p-6,
        0x1.05cdd5a63e9bdp-5
    };
    // (atan t - t) / t^3, in t^2.
    private static final double[] FLOAT_ARCTANGENT = {
        -0x1.555512p-2, 0x1.997b06p-3, -0x1.2249a8p-3, 0x1.9ffa68p-4, -0x1.a3d26ap-5
    };
    private static final double[] DOUBLE_ARCTANGENT = {
        -0x1.5555555555516p-2,
        0x1.9999999991142p-3,
        -0x1.249249215de6cp-3,
        0x1.c71c7090eabd7p-4,
        -0x1.745cf4cb7235bp-4,
        0x1.3b113dc51d514p-4,
        -0x1.10f31f45c3eedp-4,
        0x1.dfe979e5db37ep-5,
        -0x1.a3986e3118392p-5,
        0x1.56f5d9b19c11dp-5,
        -0x1.c18006cd0e26dp-6,
        0x1.4b844a5764d72p-7
    };

    private InverseTrigonometry() {}

    static Term asin(Term x) {
        Arcsine arcsine = Arcsine.of(x);
        return minusEighths(arcsine.t, arcsine.tail, arcsine.eighths.subtractedFrom(0));
    }

    static Term acos(Term x) {
        Arcsine arcsine = Arcsine.of(x);
        return minusEighths(arcsine.t, arcsine.tail, arcsine.eighths.subtractedFrom(2))
                .subtractedFrom(0);
    }

    /** {@code asin x = eighths pi/4 + t + tail}. Above 1/2, it is {@code pi/2 - 2 asin(sqrt((1 - x) / 2))}. */
    private record Arcsine(Term eighths, Term t, Term tail) {
        static Arcsine of(Term x) {
            Term side = x.roundedTo(1);
            // Either inner or the side is zero. Where |x| > 1, z is negative, and its root makes the result NaN.
            Term inner = x.times(side.abs().subtractedFrom(1));
            Term z = inner.times(x)
                    .plus(x.abs().subtractedFrom(1).times(side.abs().times(0.5)));
            Term eighths = side.times(2);
            Term t = inner.minus(eighths.times(z.sqrt()));
            return new Arcsine(
                    eighths,
                    t,
                    z.polynomial(x.format().pick(FLOAT_ARCSINE, DOUBLE_ARCSINE)).times(z.times(t)));
        }
    }

    static Term atan(Term x) {
        // Long before 2^60, the result is pi/2. The eighths change at 1/2 and at 2.
        Term size = x.abs().min(0x1p60);
        Term eighths = size.min(3).times(2.0 / 3).plus(1.0 / 6).roundedTo(1);
        return angle(size, x.constant(1), eighths, eighths).times(x.sign());
    }

    static Guarded atan2(Term y, Term x) {
        Format format = x.format();
        // The difference of the bits passes a step of the exponent where the ratio passes 1/2 and 2.
        Term ratio = y.bits().magnitudeBits().minus(x.bits().magnitudeBits());
        long doubling = 1L << format.fractionBits;
        Term fromAxis = ratio.subtractedFrom(-doubling)
                .shiftRight(format.size - 1)
                .plus(ratio.subtractedFrom(doubling).shiftRight(format.size - 1));
        Term eighths = x.bits()
                .isNegative()
                .select(fromAxis.subtractedFrom(4), fromAxis)
                .toReal();
        Term sine = eighths.subtractedFrom(2).abs().subtractedFrom(2);
        return new Guarded(
                angle(y.abs(), x, eighths, sine).times(y.sign()),
                x.abs().plus(y.abs()).bits().guard(8 * format.minNormal(), format.maxValue() / 4));
    }

    static Term rareAtan2(Term y, Term x) {
        Term size = x.abs().plus(y.abs());
        Term infinite = x.isInfinite().or(y.isInfinite());
        Term scale = size.isBelow(1).select(0x1p60, 0x1p-3, x);
        return when(size.isNaN(), size)
                .orWhen(
                        size.isEqualTo(0),
                        x.bits().isNegative().select(Math.PI, 0, x).times(y.sign()))
                .otherwise(atan2(
                                infinite.select(direction(y), y.times(scale)),
                                infinite.select(direction(x), x.times(scale)))
                        .value());
    }

    /** Beside an infinity, which counts as 1, any finite coordinate counts as zero. */
    private static Term direction(Term coordinate) {
        return coordinate.isInfinite().select(coordinate.sign(), coordinate.times(0));
    }

    /**
     * Returns the angle of a point above the x axis, by turning it back through the nearest eighths of a circle. The
     * turn's cosine and sine are stretched to {@code 2 - eighths} and {@code sine}, which are whole.
     */
    private static Term angle(Term y, Term x, Term eighths, Term sine) {
        Term cosine = eighths.subtractedFrom(2);
        Term t = y.times(cosine).minus(x.times(sine)).over(x.times(cosine).plus(y.times(sine)));
        Term z = t.squared();
        Term tail = z.polynomial(x.format().pick(FLOAT_ARCTANGENT, DOUBLE_ARCTANGENT))
                .times(z.times(t));
        return minusEighths(t, tail, eighths.negated());
    }

    /** Returns {@code t + tail - eighths pi/4}, with only one rounding at full size. */
    private static Term minusEighths(Term t, Term tail, Term eighths) {
        Term turn = QUARTER_PI.highTimes(eighths);
        Term high = t.minus(turn);
        return high.minus(
                high.plus(turn).minus(t).plus(QUARTER_PI.lowTimes(eighths)).minus(tail));
    }
}
