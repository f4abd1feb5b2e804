package io.gpuflux.scheduler.internal.bins;

import io.gpuflux.scheduler.internal.expr.Arithmetic;
import io.gpuflux.scheduler.internal.expr.Expression;
import io.gpuflux.scheduler.internal.expr.Interpreter;
import io.gpuflux.scheduler.internal.expr.Type;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/** A value of any type that can be binned. */
record Sample(Type type, long bits) {
    static final List<Type> TYPES = List.of(Type.INT, Type.LONG, Type.FLOAT, Type.DOUBLE);

    static Sample of(double value) {
        return new Sample(Type.DOUBLE, Arithmetic.bits(value));
    }

    /** Returns the values of every type that are nearest to a number, and their neighbours. */
    static List<Sample> around(double value) {
        List<Sample> samples = new ArrayList<>();
        for (int step = -1; step <= 1; step++) {
            samples.add(new Sample(Type.DOUBLE, Arithmetic.bits(value) + step));
            samples.add(new Sample(Type.FLOAT, (int) (Arithmetic.bits((float) value) + step)));
            samples.add(new Sample(Type.LONG, (long) value + step));
            samples.add(new Sample(Type.INT, (int) value + step));
        }
        return samples;
    }

    /** Returns zeros, infinities, NaNs, each type's extremes, and some arbitrary bits. */
    static List<Sample> awkward(Random random) {
        List<Sample> samples = new ArrayList<>();
        for (double value : new double[] {0, 1, Double.MIN_NORMAL, Float.MIN_NORMAL, 0x1p53, 1 / 0.0}) {
            samples.addAll(around(value));
            samples.addAll(around(-value));
        }
        for (int i = 0; i < 8; i++) {
            samples.add(new Sample(Type.DOUBLE, random.nextLong()));
            samples.add(new Sample(Type.DOUBLE, random.nextLong() >>> random.nextInt(12, 64)));
            samples.add(new Sample(Type.LONG, random.nextLong() >> random.nextInt(64)));
            samples.add(new Sample(Type.FLOAT, random.nextInt()));
            samples.add(new Sample(Type.INT, random.nextInt() >> random.nextInt(32)));
        }
        return samples;
    }

    /** The interpreter throws if a lookup leaves its table. */
    int code(Binning binning) {
        Expression code = binning.code(type);
        Interpreter interpreter = new Interpreter(code.nodes(), code.captures());
        interpreter.run(0, bits);
        return Math.toIntExact(interpreter.value(code.result()));
    }

    double rounded() {
        return type.isFloating() ? Arithmetic.real(type, bits) : bits;
    }

    boolean isFinite() {
        return Double.isFinite(rounded());
    }

    int nonFiniteCode() {
        return rounded() > 0 ? Binning.POSITIVE_INFINITY : rounded() < 0 ? Binning.NEGATIVE_INFINITY : Binning.NAN;
    }

    BigDecimal exact() {
        return type.isFloating() ? new BigDecimal(rounded()) : BigDecimal.valueOf(bits);
    }

    /** Compares a finite sample with a number, exactly. */
    int compareWith(double other) {
        if (type != Type.LONG || Double.isInfinite(other)) {
            return Double.compare(rounded() + 0.0, other + 0.0);
        }
        return exact().compareTo(new BigDecimal(other));
    }

    @Override
    public String toString() {
        return type + " " + (type.isFloating() ? Double.toHexString(rounded()) : bits);
    }
}
