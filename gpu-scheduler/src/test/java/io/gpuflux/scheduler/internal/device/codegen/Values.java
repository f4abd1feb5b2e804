package io.gpuflux.scheduler.internal.device.codegen;

import io.gpuflux.scheduler.internal.expr.Arithmetic;
import io.gpuflux.scheduler.internal.expr.Type;
import java.util.List;
import java.util.Random;
import java.util.stream.DoubleStream;
import java.util.stream.LongStream;

/** Test values, as bits. */
final class Values {
    static final List<Type> NUMBERS = List.of(Type.INT, Type.LONG, Type.FLOAT, Type.DOUBLE);
    static final List<Type> FLOATING = List.of(Type.FLOAT, Type.DOUBLE);

    private static final long[] INTEGERS = {
        0,
        1,
        2,
        3,
        7,
        31,
        32,
        33,
        63,
        64,
        65,
        255,
        (1 << 24) + 1,
        Integer.MAX_VALUE,
        1L << 31,
        1L << 32,
        (1L << 53) + 1,
        // Just over halfway between two floats, by a bit that a double drops.
        (1L << 60) + (1L << 36) + 1,
        (1L << 60) + (3L << 36) - 1,
        Long.MAX_VALUE,
        Long.MIN_VALUE
    };
    private static final double[] REALS = {
        0,
        0.1,
        0.49999999999999994,
        0.5,
        1,
        1.5,
        2,
        2.5,
        3,
        0x1p23 - 0.5,
        0x1p23 + 1,
        0x1p31 - 128,
        0x1p31 - 0.5,
        0x1p31,
        0x1p31 + 1,
        0x1p52 - 0.5,
        0x1p52 + 1,
        0x1p63 - 1024,
        0x1p63,
        Float.MIN_VALUE,
        Float.MIN_NORMAL,
        Float.MAX_VALUE,
        Double.MIN_VALUE,
        3 * Double.MIN_VALUE,
        Double.MIN_NORMAL,
        Double.MAX_VALUE,
        Double.POSITIVE_INFINITY,
        Double.NaN
    };

    private Values() {}

    /** Returns the values at which arithmetic tends to go wrong, with both signs. */
    static long[] special(Type type) {
        LongStream values = type.isFloating()
                ? DoubleStream.of(REALS).flatMap(x -> DoubleStream.of(x, -x)).mapToLong(x -> of(type, x))
                : LongStream.of(INTEGERS).flatMap(x -> LongStream.of(x, -x)).map(x -> narrowed(type, x));
        return values.distinct().toArray();
    }

    /** Returns any bits at all, or a number of any size, or an everyday one. */
    static long random(Type type, Random random) {
        if (!type.isFloating()) {
            return narrowed(type, random.nextLong() >> random.nextInt(Long.SIZE));
        }
        return switch (random.nextInt(4)) {
            case 0 -> of(type, Arithmetic.real(type, random.nextLong()));
            case 1 -> of(type, Math.scalb(random.nextDouble(-1, 1), random.nextInt(-70, 70)));
            case 2 -> of(type, random.nextInt(-40, 40) / 4.0);
            default -> of(type, random.nextDouble(-10, 10));
        };
    }

    static long of(Type type, double value) {
        return type == Type.FLOAT ? Arithmetic.bits((float) value) : Arithmetic.bits(value);
    }

    /** Shows a value so that two are the same text only if they are the same bits, or both NaN. */
    static String show(Type type, long bits) {
        return type.isFloating() ? Double.toString(Arithmetic.real(type, bits)) : Long.toString(bits);
    }

    static boolean same(Type type, long a, long b) {
        return a == b || (type.isFloating() && Double.compare(Arithmetic.real(type, a), Arithmetic.real(type, b)) == 0);
    }

    private static long narrowed(Type type, long value) {
        return type == Type.INT ? (int) value : value;
    }
}
