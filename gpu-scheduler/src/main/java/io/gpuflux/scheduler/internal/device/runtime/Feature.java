package io.gpuflux.scheduler.internal.device.runtime;

/** A part of Java's arithmetic that OpenCL lets a device go without. */
public enum Feature {
    DOUBLES,
    /** Floats with denormals, infinities and NaN, rounded to nearest. */
    IEEE_FLOATS,
    /** Correctly rounded division and square roots of floats. */
    EXACT_FLOAT_DIVISION
}
