package io.gpuflux.scheduler.internal.support;

/** Integer division that rounds up, which Java 17 lacks. Arguments are not negative. */
public final class Rounding {
    private Rounding() {}

    public static long divideUp(long dividend, long divisor) {
        return (dividend + divisor - 1) / divisor;
    }

    public static long roundUp(long value, long multiple) {
        return divideUp(value, multiple) * multiple;
    }
}
