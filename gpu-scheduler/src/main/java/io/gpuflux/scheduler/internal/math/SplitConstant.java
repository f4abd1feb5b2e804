package io.gpuflux.scheduler.internal.math;

/**
 * A constant as the sum of two positive parts, after Cody and Waite. The high part is short, so that its product with
 * a small integer, or with a {@link Term#shortened shortened} number, is exact.
 */
enum SplitConstant {
    LN_2(0x1.62e4p-1, 0x1.7f7d1cp-20, 0x1.62e42fefa38p-1, 0x1.ef35793c76730p-45),
    LOG10_2(0x1.344p-2, 0x1.3509f8p-18, 0x1.34413509f7p-2, 0x1.3fde623e2566bp-43),
    LOG10_E(0x1.bcap-2, 0x1.7b1526p-14, 0x1.bcb7b1p-2, 0x1.49b9438ca9aaep-28),
    QUARTER_PI(0x1.921fbp-1, 0x1.5110b4p-23, 0x1.921fb54442d18p-1, 0x1.1a62633145c07p-55);

    private final double floatHigh;
    private final double floatLow;
    private final double doubleHigh;
    private final double doubleLow;

    SplitConstant(double floatHigh, double floatLow, double doubleHigh, double doubleLow) {
        this.floatHigh = floatHigh;
        this.floatLow = floatLow;
        this.doubleHigh = doubleHigh;
        this.doubleLow = doubleLow;
    }

    Term highTimes(Term x) {
        return x.times(x.format().pick(floatHigh, doubleHigh));
    }

    Term lowTimes(Term x) {
        return x.times(x.format().pick(floatLow, doubleLow));
    }

    Term times(Term x) {
        return x.times(doubleHigh + doubleLow);
    }
}
