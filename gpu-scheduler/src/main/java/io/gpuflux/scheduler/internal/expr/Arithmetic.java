package io.gpuflux.scheduler.internal.expr;

/** The definition of every {@link Op}, on values held as bits. Back ends are tested against it. */
public final class Arithmetic {
    private Arithmetic() {}

    /**
     * Applies an operation. Operands that it does not have are ignored.
     *
     * @param type the type of the result
     * @param from the type of the first operand
     */
    public static long apply(Op op, Type type, Type from, long a, long b, long c) {
        return switch (op) {
            case SELECT, USUALLY -> a != 0 ? b : c;
            case REINTERPRET -> a;
            case CAST -> cast(from, type, a);
            case EQUAL, NOT_EQUAL, LESS, LESS_OR_EQUAL -> compare(op, from, a, b) ? 1 : 0;
            default -> {
                if (op == Op.FMA && type == Type.FLOAT) {
                    yield bits(Math.fma((float) real(type, a), (float) real(type, b), (float) real(type, c)));
                }
                if (type.isFloating()) {
                    // A double has more than twice a float's digits, so rounding twice changes no exact operation.
                    double result = floating(op, real(type, a), real(type, b), real(type, c));
                    yield type == Type.FLOAT ? bits((float) result) : bits(result);
                }
                long result = integral(op, from == Type.LONG ? Long.SIZE : Integer.SIZE, a, b);
                yield type == Type.LONG ? result : type == Type.INT ? (int) result : result & 1;
            }
        };
    }

    public static long bits(float value) {
        return Float.floatToRawIntBits(value);
    }

    public static long bits(double value) {
        return Double.doubleToRawLongBits(value);
    }

    /** Returns the value of a float's or a double's bits. */
    public static double real(Type type, long bits) {
        return type == Type.FLOAT ? Float.intBitsToFloat((int) bits) : Double.longBitsToDouble(bits);
    }

    private static long cast(Type from, Type to, long a) {
        boolean floating = from.isFloating();
        return switch (to) {
            case INT -> floating ? (int) real(from, a) : (int) a;
            case LONG -> floating ? (long) real(from, a) : a;
            case FLOAT -> bits(floating ? (float) real(from, a) : (float) a);
            case DOUBLE -> bits(floating ? real(from, a) : (double) a);
            case BOOLEAN -> throw new IllegalStateException("No cast gives a boolean");
        };
    }

    private static boolean compare(Op op, Type type, long a, long b) {
        boolean equal = type.isFloating() ? real(type, a) == real(type, b) : a == b;
        boolean less = type.isFloating() ? real(type, a) < real(type, b) : a < b;
        return switch (op) {
            case EQUAL -> equal;
            case NOT_EQUAL -> !equal;
            case LESS -> less;
            default -> less || equal;
        };
    }

    private static long integral(Op op, int width, long a, long b) {
        long unsigned = width == Long.SIZE ? a : a & 0xFFFF_FFFFL;
        int distance = (int) b & (width - 1);
        return switch (op) {
            case ADD -> a + b;
            case SUBTRACT -> a - b;
            case MULTIPLY -> a * b;
            case DIVIDE -> b == 0 ? 0 : a / b;
            case REMAINDER -> b == 0 ? 0 : a % b;
            case NEGATE -> -a;
            case ABS -> Math.abs(a);
            case MIN -> Math.min(a, b);
            case MAX -> Math.max(a, b);
            case AND -> a & b;
            case OR -> a | b;
            case XOR -> a ^ b;
            case NOT -> ~a;
            case SHIFT_LEFT -> a << distance;
            case SHIFT_RIGHT -> a >> distance;
            case SHIFT_RIGHT_UNSIGNED -> unsigned >>> distance;
            case BIT_COUNT -> Long.bitCount(unsigned);
            case LEADING_ZEROS -> Long.numberOfLeadingZeros(unsigned) - (Long.SIZE - width);
            case MULTIPLY_HIGH -> Math.multiplyHigh(a, b);
            default -> throw new IllegalStateException(op + " takes no integers");
        };
    }

    private static double floating(Op op, double a, double b, double c) {
        return switch (op) {
            case ADD -> a + b;
            case SUBTRACT -> a - b;
            case MULTIPLY -> a * b;
            case DIVIDE -> a / b;
            case REMAINDER -> a % b;
            case NEGATE -> -a;
            case ABS -> Math.abs(a);
            case MIN -> Math.min(a, b);
            case MAX -> Math.max(a, b);
            case SQRT -> Math.sqrt(a);
            case FMA -> Math.fma(a, b, c);
            case FLOOR -> Math.floor(a);
            case CEIL -> Math.ceil(a);
            case RINT -> Math.rint(a);
            case IEEE_REMAINDER -> Math.IEEEremainder(a, b);
            case EXP -> Math.exp(a);
            case EXPM1 -> Math.expm1(a);
            case LOG -> Math.log(a);
            case LOG10 -> Math.log10(a);
            case LOG1P -> Math.log1p(a);
            case POW -> Math.pow(a, b);
            case SIN -> Math.sin(a);
            case COS -> Math.cos(a);
            case TAN -> Math.tan(a);
            case ASIN -> Math.asin(a);
            case ACOS -> Math.acos(a);
            case ATAN -> Math.atan(a);
            case ATAN2 -> Math.atan2(a, b);
            case SINH -> Math.sinh(a);
            case COSH -> Math.cosh(a);
            case TANH -> Math.tanh(a);
            case CBRT -> Math.cbrt(a);
            case HYPOT -> Math.hypot(a, b);
            default -> throw new IllegalStateException(op + " takes no floating-point numbers");
        };
    }
}
