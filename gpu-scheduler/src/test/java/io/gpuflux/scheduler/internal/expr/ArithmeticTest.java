package io.gpuflux.scheduler.internal.expr;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import java.util.function.IntBinaryOperator;
import org.junit.jupiter.api.Test;

/** Back ends are held to {@link Arithmetic}; this holds it to Java. */
class ArithmeticTest {
    private static final long[] INTEGERS = {
        0,
        1,
        -1,
        7,
        -7,
        31,
        32,
        64,
        Integer.MIN_VALUE,
        Integer.MAX_VALUE,
        (1L << 60) + (1L << 36) + 1,
        Long.MIN_VALUE,
        Long.MAX_VALUE
    };
    private static final double[] REALS = {
        0.0,
        -0.0,
        1,
        0.1,
        -2.5,
        3,
        1e10,
        -1e19,
        1 + 0x1p-23,
        Float.MIN_VALUE,
        Float.MAX_VALUE,
        Double.MIN_VALUE,
        Double.NaN,
        Double.POSITIVE_INFINITY
    };

    @Test
    void intsWrapAndShiftAsInJava() {
        Map<Op, IntBinaryOperator> java = Map.ofEntries(
                Map.entry(Op.ADD, (a, b) -> a + b),
                Map.entry(Op.SUBTRACT, (a, b) -> a - b),
                Map.entry(Op.MULTIPLY, (a, b) -> a * b),
                Map.entry(Op.DIVIDE, (a, b) -> b == 0 ? 0 : a / b),
                Map.entry(Op.REMAINDER, (a, b) -> b == 0 ? 0 : a % b),
                Map.entry(Op.NEGATE, (a, b) -> -a),
                Map.entry(Op.ABS, (a, b) -> Math.abs(a)),
                Map.entry(Op.NOT, (a, b) -> ~a),
                Map.entry(Op.SHIFT_LEFT, (a, b) -> a << b),
                Map.entry(Op.SHIFT_RIGHT, (a, b) -> a >> b),
                Map.entry(Op.SHIFT_RIGHT_UNSIGNED, (a, b) -> a >>> b),
                Map.entry(Op.BIT_COUNT, (a, b) -> Integer.bitCount(a)),
                Map.entry(Op.LEADING_ZEROS, (a, b) -> Integer.numberOfLeadingZeros(a)));
        for (long a : INTEGERS) {
            for (long b : INTEGERS) {
                java.forEach((op, expected) -> assertThat(Arithmetic.apply(op, Type.INT, Type.INT, (int) a, (int) b, 0))
                        .as("%s %d %d", op, a, b)
                        .isEqualTo(expected.applyAsInt((int) a, (int) b)));
                assertThat(Arithmetic.apply(Op.SHIFT_RIGHT_UNSIGNED, Type.LONG, Type.LONG, a, (int) b, 0))
                        .isEqualTo(a >>> b);
            }
            assertThat(Arithmetic.apply(Op.LEADING_ZEROS, Type.INT, Type.LONG, a, 0, 0))
                    .isEqualTo(Long.numberOfLeadingZeros(a));
        }
    }

    @Test
    void floatsRoundOnceAndCompareAsInJava() {
        for (double first : REALS) {
            for (double second : REALS) {
                float a = (float) first;
                float b = (float) second;
                Map.of(
                                Op.ADD,
                                a + b,
                                Op.MULTIPLY,
                                a * b,
                                Op.DIVIDE,
                                a / b,
                                Op.REMAINDER,
                                a % b,
                                Op.MIN,
                                Math.min(a, b),
                                Op.MAX,
                                Math.max(a, b),
                                Op.FMA,
                                Math.fma(a, b, -1))
                        .forEach((op, expected) -> assertThat(
                                        (Object) Float.intBitsToFloat((int) onFloats(op, Type.FLOAT, a, b)))
                                .as("%s %s %s", op, a, b)
                                .isEqualTo(expected));
                Map.of(Op.EQUAL, a == b, Op.NOT_EQUAL, a != b, Op.LESS, a < b, Op.LESS_OR_EQUAL, a <= b)
                        .forEach((op, expected) -> assertThat(onFloats(op, Type.BOOLEAN, a, b))
                                .as("%s %s %s", op, a, b)
                                .isEqualTo(expected ? 1 : 0));
            }
        }
    }

    @Test
    void castsSaturateAndRoundOnce() {
        for (double real : REALS) {
            assertThat(cast(Type.DOUBLE, Type.INT, Arithmetic.bits(real))).isEqualTo((int) real);
            assertThat(cast(Type.DOUBLE, Type.LONG, Arithmetic.bits(real))).isEqualTo((long) real);
        }
        for (long integer : INTEGERS) {
            assertThat(cast(Type.LONG, Type.INT, integer)).isEqualTo((int) integer);
            assertThat(cast(Type.LONG, Type.FLOAT, integer)).isEqualTo(Float.floatToRawIntBits(integer));
        }
    }

    @Test
    void booleansStayZeroOrOne() {
        assertThat(Arithmetic.apply(Op.NOT, Type.BOOLEAN, Type.BOOLEAN, 0, 0, 0))
                .isOne();
        assertThat(Arithmetic.apply(Op.NOT, Type.BOOLEAN, Type.BOOLEAN, 1, 0, 0))
                .isZero();
    }

    private static long onFloats(Op op, Type result, float a, float b) {
        return Arithmetic.apply(op, result, Type.FLOAT, Arithmetic.bits(a), Arithmetic.bits(b), Arithmetic.bits(-1f));
    }

    private static long cast(Type from, Type to, long bits) {
        return Arithmetic.apply(Op.CAST, to, from, bits, 0, 0);
    }
}
