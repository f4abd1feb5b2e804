package io.gpuflux.scheduler.internal.math;

import static io.gpuflux.scheduler.internal.math.Cases.when;

/** The logarithm. */
final class Logarithms {
    private static final double[] FLOAT_TAIL = {
        0x1.555548p-2, -0x1.000006p-2, 0x1.99a478p-3, -0x1.555c4ep-3, 0x1.233b76p-3, -0x1.fc26a0p-4, 0x1.e6c068p-4,
        -0x1.de10a6p-4, 0x1.148558p-4
    };
    private static final double[] DOUBLE_TAIL = {
        0x1.5555555555592p-1, 0x1.999999997ff0bp-2, 0x1.24924941e2c0cp-2, 0x1.c71c5212b80a2p-3, 0x1.74663d55ca3e1p-3,
        0x1.39a1dc6ad2ecep-3, 0x1.2f0447cd14ca9p-3
    };

    private Logarithms() {}

    static Term log(Term x) {
        Format format = x.format();
        return x.bits().outside(format.minNormal(), format.maxValue()).isNotNegative()
                .usually(
                        log(x, 0),
                        when(x.isEqualTo(0), x.constant(Double.NEGATIVE_INFINITY))
                                .orWhen(x.isNegative(), Double.NaN)
                                .orWhen(x.isBelow(1), log(x.times(0x1p54), 54))
                                .otherwise(x));
    }

    private static Term log(Term x, int scale) {
        Format format = x.format();
        long rootHalf = format.bits(Math.sqrt(0.5));
        Term carried = x.bits().plus(format.bits(1) - rootHalf);
        Term e = carried.shiftRight(format.fractionBits).or(format.bits(format.rounder())).real()
                .minus(format.rounder() + format.bias + scale);
        Term m = carried.and(format.fractionMask()).plus(rootHalf).real();
        Term f = m.minus(1);
        Term half = f.squared().times(0.5);
        Term tail;
        if (format == Format.FLOAT) {
            tail = f.polynomial(FLOAT_TAIL).times(f.squared().times(f));
        } else {
            Term s = f.over(m.plus(1));
            tail = s.squared().polynomial(DOUBLE_TAIL).times(s.squared()).plus(half).times(s);
        }
        Term small = tail.plus(e.times(format.pick(0x1.7f7d1cp-20, 0x1.ef35793c76730p-45))).minus(half).plus(f);
        return small.plus(e.times(format.pick(0x1.62e4p-1, 0x1.62e42fefa38p-1)));
    }
}
