package io.gpuflux.scheduler.internal.device.codegen;

import io.gpuflux.scheduler.internal.expr.Arithmetic;
import io.gpuflux.scheduler.internal.expr.Type;

/** Writes numbers as OpenCL C scalars with exactly their bits, whatever the locale. */
final class Literals {
    private Literals() {}

    static String of(Type type, long bits) {
        return switch (type) {
            // In C, the least integer's digits are a wider type's, negated afterwards.
            case INT -> bits == Integer.MIN_VALUE ? "INT_MIN" : Long.toString(bits);
            case LONG -> bits == Long.MIN_VALUE ? "LONG_MIN" : bits + "L";
            case FLOAT, DOUBLE -> floating(type, bits);
            case BOOLEAN -> throw new IllegalStateException("A boolean's literal depends on the width");
        };
    }

    private static String floating(Type type, long bits) {
        double value = Arithmetic.real(type, bits);
        if (Double.isFinite(value)) {
            return type == Type.FLOAT ? Float.toHexString((float) value) + "f" : Double.toHexString(value);
        }
        return type == Type.FLOAT
                ? "as_float(0x" + Integer.toHexString((int) bits) + "U)"
                : "as_double(0x" + Long.toHexString(bits) + "UL)";
    }
}
