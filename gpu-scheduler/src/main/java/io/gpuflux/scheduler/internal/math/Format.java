package io.gpuflux.scheduler.internal.math;

import io.gpuflux.scheduler.internal.expr.Arithmetic;

/** The layout of a floating-point type's bits. */
enum Format {
    FLOAT(Float.SIZE, 23, Float.MAX_EXPONENT),
    DOUBLE(Double.SIZE, 52, Double.MAX_EXPONENT);

    final int size;
    final int fractionBits;
    final int bias;

    Format(int size, int fractionBits, int bias) {
        this.size = size;
        this.fractionBits = fractionBits;
        this.bias = bias;
    }

    /** Returns the one of two values that is meant for this format. */
    double pick(double forFloat, double forDouble) {
        return this == FLOAT ? forFloat : forDouble;
    }

    double[] pick(double[] forFloat, double[] forDouble) {
        return this == FLOAT ? forFloat : forDouble;
    }

    long bits(double value) {
        return this == FLOAT ? Arithmetic.bits((float) value) : Arithmetic.bits(value);
    }

    long signBit() {
        return bits(-0.0);
    }

    long fractionMask() {
        return (1L << fractionBits) - 1;
    }

    double minNormal() {
        return pick(Float.MIN_NORMAL, Double.MIN_NORMAL);
    }

    double maxValue() {
        return pick(Float.MAX_VALUE, Double.MAX_VALUE);
    }

    /** Adding this to a much smaller number rounds it to an integer, which is then in the low bits of the sum. */
    double rounder() {
        return Math.scalb(1.5, fractionBits);
    }
}
