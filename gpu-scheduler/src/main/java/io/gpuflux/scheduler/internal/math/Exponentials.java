package io.gpuflux.scheduler.internal.math;

import static io.gpuflux.scheduler.internal.math.Cases.when;

/** The exponential function. */
final class Exponentials {
    private static final double LOG2_E = 0x1.71547652b82fep+0;

    // (exp(r) - 1 - r) / r^2, for |r| <= ln 2 / 2.
    private static final double[] FLOAT_TAIL = {
        0x1.fffffcp-2, 0x1.555492p-3, 0x1.5558b6p-5, 0x1.1239a2p-7, 0x1.6a4732p-10
    };
    private static final double[] DOUBLE_TAIL = {
        0x1.000000000000ap-1, 0x1.5555555555505p-3, 0x1.555555555071dp-5, 0x1.1111111125bd6p-7, 0x1.6c16c18460b52p-10,
        0x1.a01a0132b5a1dp-13, 0x1.a0199991d15e7p-16, 0x1.71df1609732c3p-19, 0x1.28add96026b9bp-22, 0x1.ad942bc4c8e9ap-26
    };

    private Exponentials() {}

    static Term exp(Term x) {
        Format format = x.format();
        double overflow = format.pick(89, 710);
        Reduced fast = Reduced.of(x);
        Reduced rare = Reduced.of(x.min(overflow));
        return fast.isInRange()
                .usually(
                        fast.expm1().plus(1).times(fast.power()),
                        when(x.isNaN(), x)
                                .orWhen(x.isBelow(format.pick(-104, -746)), 0)
                                .orWhen(x.isAbove(overflow), Double.POSITIVE_INFINITY)
                                .otherwise(rare.scale(rare.expm1().plus(1))));
    }

    private record Reduced(Term shifted, Term high, Term low) {
        static Reduced of(Term x) {
            Format format = x.format();
            double shift = format.rounder() + format.bias;
            Term shifted = x.times(LOG2_E).plus(shift);
            Term k = shifted.minus(shift);
            return new Reduced(
                    shifted,
                    x.minus(k.times(format.pick(0x1.62e4p-1, 0x1.62e42fefa38p-1))),
                    k.times(format.pick(-0x1.7f7d1cp-20, -0x1.ef35793c76730p-45)));
        }

        Term expm1() {
            Term r = high.plus(low);
            return high.plus(r.polynomial(r.format().pick(FLOAT_TAIL, DOUBLE_TAIL)).times(r.squared()).plus(low));
        }

        Term isInRange() {
            Format format = shifted.format();
            return shifted.bits().outside(format.rounder() + 1, format.rounder() + 2 * format.bias).isNotNegative();
        }

        Term power() {
            return shifted.bits().shiftLeft(shifted.format().fractionBits).real();
        }

        Term scale(Term x) {
            Format format = x.format();
            Term both = shifted.bits().plus(format.bias);
            Term first = both.shiftRight(1);
            return x.times(first.shiftLeft(format.fractionBits).real())
                    .times(both.minus(first).shiftLeft(format.fractionBits).real());
        }
    }
}
