package io.gpuflux.scheduler.internal.math;

import static io.gpuflux.scheduler.internal.math.Cases.when;

/** The cube root and the hypotenuse. Their rare arms scale the arguments into the range of their fast ones. */
final class Roots {
    // ((1 - e)^(-1/3) - 1) / e: a fit for |e| <= 0.11, and the start of the series, for a small e.
    private static final double[] WIDE_CORRECTION = {0x1.5553dep-2, 0x1.c716a8p-3, 0x1.65d806p-3, 0x1.2ba5acp-3};
    private static final double[] NARROW_CORRECTION = {1.0 / 3, 2.0 / 9, 14.0 / 81};

    private Roots() {}

    /** Finds the inverse of the root first, since that takes no division. */
    static Guarded cbrt(Term x) {
        Format format = x.format();
        Term size = x.abs();
        // A number's bits are nearly its logarithm. This offset keeps the error of the guess's cube under 0.11.
        long origin = format.bits(1) / 3 * 4 - (long) Math.scalb(0.068, format.fractionBits);
        Term inverse = third(x.bits().magnitudeBits()).subtractedFrom(origin).real();
        inverse = corrected(inverse, shortfall(size, inverse), WIDE_CORRECTION);
        if (format == Format.DOUBLE) {
            inverse = corrected(inverse, shortfall(size, inverse), NARROW_CORRECTION[0]);
        }
        // With a third of the bits, this has an exact cube.
        Term root = x.times(inverse.squared()).head((format.fractionBits + 1) / 3);
        Term shortfall =
                size.minus(root.squared().times(root.abs())).times(inverse).times(inverse.squared());
        return new Guarded(
                corrected(root, shortfall, NARROW_CORRECTION),
                x.bits().guardSizeOrZero(format.pick(0x1p-90, 0x1p-960), format.pick(0x1p120, 0x1p1000)));
    }

    static Term rareCbrt(Term x) {
        Term small = x.abs().isBelow(1);
        double scale = x.format().pick(0x1p20, 0x1p40);
        Term scaled = x.times(small.select(scale * scale * scale, 1 / (scale * scale * scale), x));
        return x.isFinite().select(cbrt(scaled).value().times(small.select(1 / scale, scale, x)), x);
    }

    /** Divides by three, to 32 bits, as {@code 1/4 + 1/16 + 1/64 + ...}. Vectors have no integer division. */
    private static Term third(Term integer) {
        Term sum = integer.shiftRight(2);
        for (int distance = 2; distance < integer.format().size / 2; distance *= 2) {
            sum = sum.plus(sum.shiftRight(distance));
        }
        return sum;
    }

    private static Term shortfall(Term size, Term inverse) {
        return size.times(inverse).times(inverse.squared()).subtractedFrom(1);
    }

    /** Corrects a number whose cube is {@code 1 - shortfall} times what it should be. */
    private static Term corrected(Term guess, Term shortfall, double... correction) {
        return guess.plus(guess.times(shortfall).times(shortfall.polynomial(correction)));
    }

    static Guarded hypot(Term x, Term y) {
        Format format = x.format();
        return new Guarded(
                x.squared().plus(y.squared()).sqrt(),
                x.abs()
                        .plus(y.abs())
                        .bits()
                        .guardSizeOrZero(format.pick(0x1p-50, 0x1p-480), format.pick(0x1p63, 0x1p511)));
    }

    static Term rareHypot(Term x, Term y) {
        Term small = x.abs().plus(y.abs()).isBelow(1);
        double factor = x.format().pick(0x1p100, 0x1p600);
        Term scale = small.select(factor, 1 / factor, x);
        return when(x.isInfinite().or(y.isInfinite()), x.constant(Double.POSITIVE_INFINITY))
                .orWhen(x.isNaN().or(y.isNaN()), Double.NaN)
                .otherwise(hypot(x.times(scale), y.times(scale)).value().over(scale));
    }
}
