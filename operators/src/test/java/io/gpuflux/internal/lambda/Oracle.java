package io.gpuflux.internal.lambda;

import io.gpuflux.scheduler.internal.expr.Expression;
import io.gpuflux.scheduler.internal.expr.Interpreter;
import io.gpuflux.scheduler.internal.expr.Type;
import io.gpuflux.scheduler.internal.math.MathLibrary;
import java.io.Serializable;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;

/** Compares the translation of a lambda with the lambda itself: results bit for bit, and exceptions. */
public final class Oracle {
    public interface Doubles extends Serializable {
        double apply(double x);
    }

    public interface Floats extends Serializable {
        float apply(float x);
    }

    public interface Ints extends Serializable {
        int apply(int x);
    }

    public interface Longs extends Serializable {
        long apply(long x);
    }

    public interface IntToLong extends Serializable {
        long apply(int x);
    }

    public interface IntToDouble extends Serializable {
        double apply(int x);
    }

    public interface Filter extends Serializable {
        boolean apply(double x);
    }

    public interface IntPair extends Serializable {
        boolean apply(int a, int b);
    }

    public interface Indexed extends Serializable {
        double apply(double x, int i);
    }

    private static final Map<Class<?>, Type> TYPES = Map.of(
            boolean.class,
            Type.BOOLEAN,
            int.class,
            Type.INT,
            long.class,
            Type.LONG,
            float.class,
            Type.FLOAT,
            double.class,
            Type.DOUBLE);
    private static final long[] INTEGERS = {
        0,
        1,
        -1,
        2,
        -2,
        3,
        7,
        31,
        32,
        63,
        64,
        -128,
        255,
        65_536,
        1_074,
        -1_074,
        -2_050,
        Integer.MAX_VALUE,
        Integer.MIN_VALUE,
        1L << 32,
        Long.MAX_VALUE,
        Long.MIN_VALUE
    };
    private static final double[] REALS = {
        0.0,
        -0.0,
        1,
        -1,
        0.5,
        -0.5,
        2.5,
        -2.5,
        3,
        1000,
        0.49999999999999994,
        0x1p31,
        0x1p63,
        Double.NaN,
        Double.POSITIVE_INFINITY,
        Double.NEGATIVE_INFINITY,
        Double.MIN_VALUE,
        Double.MIN_NORMAL,
        -Double.MAX_VALUE,
        Float.MIN_VALUE,
        Float.MIN_NORMAL,
        Float.MAX_VALUE
    };
    private static final int RANDOM_ROWS = 200;

    private Oracle() {}

    public static Expression doubles(Doubles lambda) {
        return agrees(lambda);
    }

    public static Expression floats(Floats lambda) {
        return agrees(lambda);
    }

    public static Expression ints(Ints lambda) {
        return agrees(lambda);
    }

    public static Expression longs(Longs lambda) {
        return agrees(lambda);
    }

    public static Expression translate(Serializable lambda) {
        Method method = method(lambda);
        List<Type> parameters = parameters(method);
        boolean indexed = lambda instanceof Indexed;
        return Lambdas.translate(
                lambda,
                indexed ? parameters.subList(0, 1) : parameters,
                indexed,
                TYPES.get(method.getReturnType()),
                MathLibrary.JAVA);
    }

    /** Checks a lambda on every pair of special values and on random ones, and returns its translation. */
    public static Expression agrees(Serializable lambda) {
        Expression expression = translate(lambda);
        Method method = method(lambda);
        List<Type> types = parameters(method);
        Random random = new Random(1);
        int specialRows = types.size() == 1 ? REALS.length : REALS.length * REALS.length;
        for (int row = 0; row < specialRows + RANDOM_ROWS; row++) {
            Number[] arguments = new Number[types.size()];
            for (int i = 0; i < arguments.length; i++) {
                int special = i == 0 ? row % REALS.length : i == 1 ? row / REALS.length : random.nextInt(REALS.length);
                arguments[i] = row < specialRows ? special(types.get(i), special) : random(types.get(i), random);
            }
            compare(lambda, method, expression, arguments);
        }
        return expression;
    }

    public static void agreesOn(Serializable lambda, Number... arguments) {
        compare(lambda, method(lambda), translate(lambda), arguments);
    }

    /** Returns the bits of an expression's result, or throws what it throws. */
    public static long evaluate(Expression expression, Number... arguments) {
        Interpreter interpreter = new Interpreter(expression.nodes(), expression.captures());
        interpreter.run(
                arguments[arguments.length - 1].intValue(),
                Arrays.stream(arguments).mapToLong(Primitive::bits).toArray());
        interpreter.verify(expression.checks());
        return interpreter.value(expression.result());
    }

    private static void compare(Serializable lambda, Method method, Expression expression, Number[] arguments) {
        Object actual;
        try {
            actual = Primitive.valueOf(expression.type().name()).boxed(evaluate(expression, arguments));
        } catch (ArithmeticException | IllegalArgumentException | IndexOutOfBoundsException | NullPointerException e) {
            actual = e;
        }
        Object expected;
        try {
            expected = method.invoke(lambda, (Object[]) arguments);
        } catch (ReflectiveOperationException e) {
            expected = e.getCause();
        }
        // The boxes' equals compares bits, with all NaNs alike. HotSpot drops the message of an exception in hot code.
        boolean same = expected instanceof Throwable thrown
                ? thrown.getClass() == actual.getClass()
                        && (thrown.getMessage() == null
                                || thrown instanceof NullPointerException
                                || thrown.toString().equals(actual.toString()))
                : expected.equals(actual);
        if (!same) {
            throw new AssertionError(
                    "For " + Arrays.toString(arguments) + " Java gives " + expected + ", not " + actual);
        }
    }

    private static Number special(Type type, int index) {
        return type.isFloating() ? as(type, REALS[index]) : as(type, INTEGERS[index]);
    }

    private static Number random(Type type, Random random) {
        if (random.nextBoolean()) {
            return as(type, random.nextGaussian() * 10);
        }
        long bits = random.nextLong();
        return (Number)
                Primitive.valueOf(type.name()).boxed(type.isFloating() ? bits : bits >> random.nextInt(Long.SIZE));
    }

    private static Number as(Type type, Number value) {
        return switch (type) {
            case INT -> value.intValue();
            case LONG -> value.longValue();
            case FLOAT -> value.floatValue();
            default -> value.doubleValue();
        };
    }

    private static Method method(Serializable lambda) {
        return lambda.getClass().getInterfaces()[0].getMethods()[0];
    }

    private static List<Type> parameters(Method method) {
        return Arrays.stream(method.getParameterTypes()).map(TYPES::get).toList();
    }
}
