package io.gpuflux.conformance;

import io.gpuflux.ArrayOperators;
import io.gpuflux.Columns;
import io.gpuflux.DoubleOperators;
import io.gpuflux.FloatOperators;
import io.gpuflux.GpuOperator;
import io.gpuflux.GpuOperators;
import io.gpuflux.IntOperators;
import io.gpuflux.LongOperators;
import io.gpuflux.function.DoubleFilter;
import io.gpuflux.function.DoubleIndexedMap;
import io.gpuflux.function.DoubleMap;
import io.gpuflux.function.DoubleMap2;
import io.gpuflux.function.DoubleMap3;
import io.gpuflux.function.DoubleMap4;
import io.gpuflux.function.FloatFilter;
import io.gpuflux.function.FloatIndexedMap;
import io.gpuflux.function.FloatMap;
import io.gpuflux.function.FloatMap2;
import io.gpuflux.function.FloatMap3;
import io.gpuflux.function.FloatMap4;
import io.gpuflux.function.IntFilter;
import io.gpuflux.function.IntIndexedMap;
import io.gpuflux.function.IntMap;
import io.gpuflux.function.IntMap2;
import io.gpuflux.function.IntMap3;
import io.gpuflux.function.IntMap4;
import io.gpuflux.function.LongFilter;
import io.gpuflux.function.LongIndexedMap;
import io.gpuflux.function.LongMap;
import io.gpuflux.function.LongMap2;
import io.gpuflux.function.LongMap3;
import io.gpuflux.function.LongMap4;
import java.io.Serializable;
import java.lang.reflect.Array;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.platform.commons.support.ReflectionSupport;

/**
 * The operators of one element type, so that a test is written once for all four. The four classes have the same methods
 * but no supertype that declares them, so they are called by name. Only the lambdas are written for each type, since
 * each needs its own bytecode.
 */
record Facade<A>(
        Class<A> arrayType,
        ArrayOperators<A> operators,
        Function<Number, Number> cast,
        Serializable mapLambda,
        Serializable indexedLambda,
        Serializable filterLambda,
        List<Serializable> columnLambdas) {

    private static final List<Number> SPECIAL = List.of(
            0.0,
            -0.0,
            1,
            -1,
            2,
            7,
            0.5,
            Double.NaN,
            Double.POSITIVE_INFINITY,
            Double.NEGATIVE_INFINITY,
            Double.MIN_VALUE,
            Double.MAX_VALUE,
            Float.MIN_VALUE,
            Float.MAX_VALUE,
            Integer.MIN_VALUE,
            Integer.MAX_VALUE,
            Long.MIN_VALUE,
            Long.MAX_VALUE);

    /** An operator, beside the lambda that it was made from. */
    record Step<I, O>(GpuOperator<I, O> operator, Serializable lambda) {
        Number apply(Object... arguments) {
            return (Number) Pipelines.inJava(lambda, arguments);
        }

        boolean test(Number value) {
            return (Boolean) Pipelines.inJava(lambda, value);
        }
    }

    static List<Facade<?>> all(GpuOperators gpu) {
        return List.of(doubles(gpu.doubles()), floats(gpu.floats()), longs(gpu.longs()), ints(gpu.ints()));
    }

    /** Returns seeded values of many magnitudes, a quarter of them special. */
    List<Number> values(int length, long seed) {
        Random random = new Random(seed);
        return Stream.generate(() -> random.nextInt(4) == 0
                        ? SPECIAL.get(random.nextInt(SPECIAL.size()))
                        : (Number) Math.scalb(random.nextGaussian(), random.nextInt(1 + random.nextInt(40))))
                .limit(length)
                .map(cast)
                .toList();
    }

    A array(List<Number> values) {
        A array = arrayType.cast(Array.newInstance(arrayType.componentType(), values.size()));
        for (int i = 0; i < values.size(); i++) {
            Array.set(array, i, values.get(i));
        }
        return array;
    }

    List<Number> mapped(List<Number> values) {
        return values.stream().map(map()::apply).toList();
    }

    String typeName() {
        return arrayType.componentType().getName();
    }

    Step<A, A> map() {
        return step("fusedMap", mapLambda);
    }

    Step<A, A> indexed() {
        return step("fusedMapIndexed", indexedLambda);
    }

    Step<A, A> filter() {
        return step("filter", filterLambda);
    }

    /** Returns the maps of two, three and four columns. */
    List<Step<Columns<A>, A>> columnMaps() {
        return columnLambdas.stream()
                .map(lambda -> this.<Columns<A>>step("fusedMapColumns", lambda))
                .toList();
    }

    GpuOperator<Number, A> pack() {
        return operator("pack", itself());
    }

    GpuOperator<Number, A> pack(int length) {
        return operator("pack", itself(), length);
    }

    /** Returns the operator that packs the first values of each row into columns. */
    GpuOperator<List<Number>, Columns<A>> packColumns(int count) {
        return operator(
                "packColumns",
                IntStream.range(0, count)
                        .mapToObj(i -> extractor(row -> ((List<?>) row).get(i)))
                        .toArray());
    }

    GpuOperator<A, Number> unpack() {
        return operator("unpack");
    }

    /** Returns the operator that pairs each item with what {@link #map} makes of it. */
    GpuOperator<Number, List<Number>> mapItems() {
        return operator("mapItems", itself(), mapLambda, (Callback) List::of);
    }

    private <I> Step<I, A> step(String name, Serializable lambda) {
        return new Step<>(operator(name, lambda), lambda);
    }

    @SuppressWarnings("unchecked") // Each caller states the types that the method has in all four classes.
    private <I, O> GpuOperator<I, O> operator(String name, Object... arguments) {
        Method method = Stream.of(operators.getClass().getMethods())
                .filter(each -> each.getName().equals(name) && each.getParameterCount() == arguments.length)
                .filter(each -> !name.equals("fusedMapColumns") || each.getParameterTypes()[0].isInstance(arguments[0]))
                .findFirst()
                .orElseThrow();
        Object[] typed = new Object[arguments.length];
        Arrays.setAll(
                typed,
                i -> arguments[i] instanceof Callback callback
                        ? callback.as(method.getParameterTypes()[i])
                        : arguments[i]);
        return (GpuOperator<I, O>) ReflectionSupport.invokeMethod(method, operators, typed);
    }

    private Callback itself() {
        return extractor(item -> item);
    }

    private Callback extractor(UnaryOperator<Object> value) {
        return arguments -> cast.apply((Number) value.apply(arguments[0]));
    }

    /** An extractor or a combiner. These run as plain Java, so a proxy can stand for the interface of any type. */
    private interface Callback {
        Object call(Object[] arguments);

        default Object as(Class<?> type) {
            return Proxy.newProxyInstance(
                    Facade.class.getClassLoader(),
                    new Class<?>[] {type},
                    (proxy, method, arguments) -> call(arguments));
        }
    }

    static Facade<double[]> doubles(DoubleOperators gpu) {
        double factor = 1.1;
        double[] gains = {0.5, -3, 7};
        return new Facade<>(
                double[].class,
                gpu,
                Number::doubleValue,
                (DoubleMap) x -> x * factor - 0.5,
                (DoubleIndexedMap) (x, i) -> x * gains[i % 3] + i,
                (DoubleFilter) x -> x > 0,
                List.of((DoubleMap2) (a, b) -> a - 2 * b, (DoubleMap3) (a, b, c) -> a - b * c, (DoubleMap4)
                        (a, b, c, d) -> a < b ? c : d - a));
    }

    static Facade<float[]> floats(FloatOperators gpu) {
        float factor = 1.1f;
        float[] gains = {0.5f, -3, 7};
        return new Facade<>(
                float[].class,
                gpu,
                Number::floatValue,
                (FloatMap) x -> x * factor - 0.5f,
                (FloatIndexedMap) (x, i) -> x * gains[i % 3] + i,
                (FloatFilter) x -> x > 0,
                List.of((FloatMap2) (a, b) -> a - 2 * b, (FloatMap3) (a, b, c) -> a - b * c, (FloatMap4)
                        (a, b, c, d) -> a < b ? c : d - a));
    }

    static Facade<long[]> longs(LongOperators gpu) {
        long factor = 5_000_000_011L;
        long[] gains = {5, -3, 7};
        return new Facade<>(
                long[].class,
                gpu,
                Number::longValue,
                (LongMap) x -> x * factor - 5,
                (LongIndexedMap) (x, i) -> x * gains[i % 3] + i,
                (LongFilter) x -> x > 0,
                List.of((LongMap2) (a, b) -> a - 2 * b, (LongMap3) (a, b, c) -> a - b * c, (LongMap4)
                        (a, b, c, d) -> a < b ? c : d - a));
    }

    static Facade<int[]> ints(IntOperators gpu) {
        int factor = 1_000_003;
        int[] gains = {5, -3, 7};
        return new Facade<>(
                int[].class,
                gpu,
                Number::intValue,
                (IntMap) x -> x * factor - 5,
                (IntIndexedMap) (x, i) -> x * gains[i % 3] + i,
                (IntFilter) x -> x > 0,
                List.of((IntMap2) (a, b) -> a - 2 * b, (IntMap3) (a, b, c) -> a - b * c, (IntMap4)
                        (a, b, c, d) -> a < b ? c : d - a));
    }
}
