package io.gpuflux.conformance.histogram;

import io.gpuflux.ArrayOperators;
import io.gpuflux.GpuOperators;
import java.lang.reflect.Array;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.Random;
import java.util.function.Function;

/** A kind of sample. Whole samples are held as {@link Long} and the others as {@link Double}, both exactly. */
record SampleType<A>(
        String name,
        Function<GpuOperators, ArrayOperators<A>> operators,
        Class<A> array,
        int bytes,
        long min,
        long max) {
    static final SampleType<double[]> DOUBLES =
            new SampleType<>("doubles", GpuOperators::doubles, double[].class, 8, 0, 0);

    static final List<SampleType<?>> ALL = List.of(
            new SampleType<>("bytes", GpuOperators::bytes, byte[].class, 1, -128, 127),
            new SampleType<>("unsigned bytes", GpuOperators::unsignedBytes, byte[].class, 1, 0, 255),
            new SampleType<>("shorts", GpuOperators::shorts, short[].class, 2, -32768, 32767),
            new SampleType<>("unsigned shorts", GpuOperators::unsignedShorts, short[].class, 2, 0, 65535),
            new SampleType<>("ints", GpuOperators::ints, int[].class, 4, Integer.MIN_VALUE, Integer.MAX_VALUE),
            new SampleType<>("longs", GpuOperators::longs, long[].class, 8, Long.MIN_VALUE, Long.MAX_VALUE),
            new SampleType<>("floats", GpuOperators::floats, float[].class, 4, 0, 0),
            DOUBLES);

    private static final double[] ODD_VALUES = {
        0.0, -0.0, Double.NaN, -Double.NaN, Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY
    };

    boolean whole() {
        return min < max;
    }

    /** Returns a magnitude at which to lay out bins. For longs it is often past 2^53. */
    double reach(Random random) {
        return whole()
                ? Math.scalb((double) max, -random.nextInt(bytes * 2))
                : Math.scalb(1.0, random.nextInt(-30, 30));
    }

    /** Returns the sample nearest to a value, or one of its neighbours. */
    Number near(double value, Random random) {
        int step = random.nextInt(-1, 2);
        if (whole()) {
            return Math.max(min + 1, Math.min(max - 1, (long) value)) + step;
        }
        return bytes == Float.BYTES
                ? (double) Math.nextAfter((float) value, step == 0 ? (float) value : step / 0.0)
                : Math.nextAfter(value, step == 0 ? value : step / 0.0);
    }

    /** Returns a zero, a value that is not finite, or with {@code extreme} an end of the type's range. */
    Number odd(Random random, boolean extreme) {
        if (whole()) {
            return !extreme ? 0 : random.nextBoolean() ? min : max;
        } else if (!extreme) {
            return ODD_VALUES[random.nextInt(ODD_VALUES.length)];
        }
        double[] ends = bytes == Float.BYTES
                ? new double[] {Float.MIN_VALUE, Float.MIN_NORMAL, Float.MAX_VALUE}
                : new double[] {Double.MIN_VALUE, Double.MIN_NORMAL, Double.MAX_VALUE};
        return ends[random.nextInt(ends.length)] * (random.nextBoolean() ? 1 : -1);
    }

    A toArray(List<Number> samples) {
        Object values = Array.newInstance(array.componentType(), samples.size());
        for (int i = 0; i < samples.size(); i++) {
            Array.set(values, i, narrow(samples.get(i)));
        }
        return array.cast(values);
    }

    byte[] toBytes(List<Number> samples, ByteOrder order) {
        ByteBuffer buffer = ByteBuffer.allocate(samples.size() * bytes);
        for (Number sample : samples) {
            long bits = whole()
                    ? sample.longValue()
                    : bytes == Float.BYTES
                            ? Float.floatToRawIntBits(sample.floatValue())
                            : Double.doubleToRawLongBits(sample.doubleValue());
            for (int i = 0; i < bytes; i++) {
                buffer.put((byte) (bits >> 8 * (order == ByteOrder.LITTLE_ENDIAN ? i : bytes - 1 - i)));
            }
        }
        return buffer.array();
    }

    private Object narrow(Number sample) {
        return switch (array.componentType().getName()) {
            case "byte" -> sample.byteValue();
            case "short" -> sample.shortValue();
            case "int" -> sample.intValue();
            case "float" -> sample.floatValue();
            default -> sample;
        };
    }
}
