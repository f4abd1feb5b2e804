package io.gpuflux.scheduler.internal.math;

import static io.gpuflux.scheduler.internal.math.Cases.when;
import static io.gpuflux.scheduler.internal.math.SplitConstant.LN_2;

import io.gpuflux.scheduler.internal.expr.Op;
import io.gpuflux.scheduler.internal.expr.Type;

/**
 * {@code x^y = exp(y log |x|)}, with a sign. The exponent multiplies the logarithm's error by up to 745, so a float's
 * logarithm is a double and a double's is a {@link Pair}. The error before the last rounding is under half an ulp, so
 * a power that can be represented is exact.
 */
final class Powers {
    // A double's significand is taken relative to the nearer of 1 and this short number near the root of 2.
    private static final double CENTRE = 181.0 / 128;
    private static final double LOG_CENTRE_HIGH = 0x1.62c82f2b9cp-2;
    private static final double LOG_CENTRE_LOW = 0x1.e54bdbd7c8a98p-44;
    private static final double BETWEEN_CENTRES = Math.sqrt(CENTRE);

    // (2 atanh(s) - 2 s) / s^3 in s^2, for |s| <= 0.1716, to 37 bits.
    private static final double[] FLOAT_TAIL = {
        0x1.555554fd7fda2p-1, 0x1.999a7ac25d4c6p-2, 0x1.2438c8ce84122p-2, 0x1.e2f8baedcf618p-3
    };
    // (2 atanh(s) - 2 s - 2 s^3 / 3) / s^5 in s^2, for |s| <= 0.0868, to 74 bits.
    private static final double[] DOUBLE_TAIL = {
        0x1.999999999998fp-2,
        0x1.2492492496e90p-2,
        0x1.c71c71af085cbp-3,
        0x1.745d36061900ap-3,
        0x1.3aff034f318a8p-3,
        0x1.18163866a85d5p-3
    };

    private Powers() {}

    /** The square is the commonest power, and a constant 2 leaves nothing else to compute. */
    static Term squareOr(Term x, Term y, Term power) {
        return y.isEqualTo(2).select(x.squared(), power);
    }

    static Guarded pow(Term base, Term exponent) {
        Format accuracy = base.format();
        Term x = base.to(Type.DOUBLE);
        Term y = exponent.to(Type.DOUBLE);
        Term sizeBits = x.bits().magnitudeBits();
        Power power = Power.of(Normalized.of(sizeBits, leastSignificand(accuracy)), y, accuracy);

        // Adding 2^52 rounds the exponent to an integer, and leaves its parity in the last bit.
        Term shifted = y.abs().plus(0x1p52);
        Term sign = x.bits().and(shifted.bits().shiftLeft(Long.SIZE - 1));
        Term fraction = shifted.minus(0x1p52).minus(y.abs()).bits().magnitudeBits();
        // Only a negative base needs a whole exponent.
        Term guardWhole = fraction.subtractedFrom(0).or(shifted.bits().guard(0x1p52, 0x1p53 - 1));
        // The bits of a NaN pass for a huge base, whose power could come out subnormal, and so be slow.
        Term significand = power.significand.plus(x.times(0));
        return new Guarded(
                significand.times(power.reduced.powerBits().or(sign).real()).to(base.type()),
                Normalized.guard(sizeBits).or(power.reduced.guard()).or(x.bits().and(guardWhole)));
    }

    static Term rarePow(Term base, Term exponent) {
        Format accuracy = base.format();
        Term x = base.to(Type.DOUBLE);
        Term y = exponent.to(Type.DOUBLE);
        Term size = x.abs();
        // An exponent of 2^64 already takes every base but 1 out of range, and a far greater one cannot be shortened.
        Power power = Power.of(
                Normalized.ofAny(size, leastSignificand(accuracy)),
                y.min(0x1p64).max(-0x1p64),
                accuracy);
        Term limit = size.isBelow(1).xor(y.isNegative()).select(0, Double.POSITIVE_INFINITY, x);
        Term magnitude = when(x.isEqualTo(0).or(x.isInfinite()), limit)
                .orWhen(x.isNegative().and(isWhole(y).not()), Double.NaN)
                .orWhen(y.isInfinite(), size.isEqualTo(1).select(x.constant(Double.NaN), limit))
                .otherwise(Exponentials.withinLimits(power.logarithm, power.reduced.scale(power.significand)));
        Term negative =
                x.bits().isNegative().and(isWhole(y)).and(isWhole(y.times(0.5)).not());
        return when(y.isEqualTo(0), x.constant(1))
                .orWhen(x.isNaN().or(y.isNaN()), Double.NaN)
                .otherwise(negative.select(-1, 1, x).times(magnitude))
                .to(base.type());
    }

    private static Term isWhole(Term y) {
        return y.apply(Op.RINT).isEqualTo(y);
    }

    private static double leastSignificand(Format accuracy) {
        return accuracy.pick(Logarithms.ROOT_HALF, 1 / BETWEEN_CENTRES);
    }

    private static Term logForFloat(Normalized x) {
        Term s = x.m().minus(1).over(x.m().plus(1));
        return s.squared()
                .polynomial(FLOAT_TAIL)
                .times(s.squared())
                .plus(2)
                .times(s)
                .minus(LN_2.times(x.n()));
    }

    /**
     * Returns a logarithm to about 67 bits, with a shortened high part. It is {@code log c + 2 atanh(s) - n ln 2},
     * where {@code c} is the nearer centre and {@code s = (m - c) / (m + c)}.
     */
    private static Pair logForDouble(Normalized x) {
        Term m = x.m();
        Term upper = m.minus(BETWEEN_CENTRES - 0.5).roundedTo(1);
        Term centre = upper.times(CENTRE - 1).plus(1);
        Term inverse = m.plus(centre).inverse();
        // With 17 bits, this has an exact cube, and an exact product with a short divisor.
        Term high = m.minus(centre).times(inverse).head(17);
        Term shortM = m.roundedTo(0x1p-32);
        Term remainder = m.minus(centre).minus(high.times(shortM.plus(centre))).minus(high.times(m.minus(shortM)));
        Term low = remainder.times(inverse);
        Term s = high.plus(low);
        Term z = s.squared();

        Term cube = high.squared().times(high);
        Term cubeLow = s.plus(high).times(s).plus(high.squared()).times(low);
        Term cubic = cube.times(2.0 / 3);
        Term cubicLow = cube.minus(cubic).minus(cubic.times(0.5)).plus(cubeLow).times(2.0 / 3);

        Term octaves = upper.times(LOG_CENTRE_HIGH).minus(LN_2.highTimes(x.n()));
        Term octavesLow = upper.times(LOG_CENTRE_LOW).minus(LN_2.lowTimes(x.n()));
        Term small = low.times(2)
                .plus(cubicLow)
                .plus(octavesLow)
                .plus(z.polynomial(DOUBLE_TAIL).times(z.squared().times(s)));
        Term head = octaves.plus(high.times(2)).plus(cubic).plus(small).shortened();
        return new Pair(
                head, head.minus(octaves).minus(high.times(2)).minus(cubic).minus(small));
    }

    /** A power of a positive base, as {@code 2^k significand}, and roughly its logarithm. */
    private record Power(Term logarithm, ReducedExponent reduced, Term significand) {
        static Power of(Normalized x, Term y, Format accuracy) {
            if (accuracy == Format.FLOAT) {
                Term product = y.times(logForFloat(x));
                ReducedExponent reduced = ReducedExponent.of(product);
                return new Power(
                        product, reduced, reduced.expm1(accuracy).rounded().plus(1));
            }
            Pair log = logForDouble(x);
            Term shortY = y.shortened();
            Term product = shortY.times(log.high());
            Term excess = shortY.minus(y).times(log.high()).plus(y.times(log.excess()));
            ReducedExponent reduced = ReducedExponent.of(product).minus(excess);
            Pair expm1 = reduced.expm1();
            return new Power(
                    product,
                    reduced,
                    Pair.sum(y.constant(1), expm1.high()).minus(expm1.excess()).rounded());
        }
    }
}
