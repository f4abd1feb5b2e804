package io.gpuflux.scheduler.internal.math;

/**
 * A positive number written as {@code m / 2^n}, with {@code n} whole and {@code m} near 1.
 *
 * @param significandBits the bits of {@code m}
 */
record Normalized(Term significandBits, Term n) {
    private static final int SUBNORMAL_DOUBLINGS = 54;

    /** Normalizes the normal number with these bits, so that {@code m} is from {@code least} up to twice that. */
    static Normalized of(Term bits, double least) {
        Format format = bits.format();
        Term carried = bits.plus(format.bits(1) - format.bits(least));
        Term exponent = carried.shiftRight(format.fractionBits)
                .or(format.bits(format.rounder()))
                .real();
        return new Normalized(
                carried.and(format.fractionMask()).plus(format.bits(least)),
                exponent.subtractedFrom(format.rounder() + format.bias));
    }

    /** Normalizes a number that may be subnormal. */
    static Normalized ofAny(Term x, double least) {
        Term small = x.isBelow(1);
        Normalized raised = of(
                small.select(x.times(Math.scalb(1.0, SUBNORMAL_DOUBLINGS)), x).bits(), least);
        return new Normalized(raised.significandBits, small.select(raised.n.plus(SUBNORMAL_DOUBLINGS), raised.n));
    }

    /** Returns a guard that these are the bits of a positive, normal number. */
    static Term guard(Term bits) {
        return bits.guard(bits.format().minNormal(), bits.format().maxValue());
    }

    Term m() {
        return significandBits.real();
    }
}
