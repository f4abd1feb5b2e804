package io.gpuflux.conformance;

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
import io.gpuflux.function.ToFloatFunction;
import java.io.Serializable;
import java.lang.reflect.Array;
import java.util.List;
import java.util.Random;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.ToDoubleFunction;
import java.util.function.ToIntFunction;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;

/** One facade's operators, each beside the lambda that it was made from, so that a test is written once for all four. */
record Facade<A>(
        Class<A> arrayType,
        Function<Number, Number> cast,
        Step<A, A> map,
        Step<A, A> indexed,
        Step<A, A> filter,
        List<Step<Columns<A>, A>> columnMaps,
        GpuOperator<Number, A> pack,
        IntFunction<GpuOperator<Number, A>> packFixed,
        List<GpuOperator<List<Number>, Columns<A>>> packColumns,
        GpuOperator<A, ? extends Number> unpack,
        GpuOperator<Number, List<Number>> mapItems) {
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
        return values.stream().map(value -> map.apply(value)).toList();
    }

    String typeName() {
        return arrayType.componentType().getName();
    }

    static Facade<double[]> doubles(DoubleOperators gpu) {
        double factor = 1.1;
        double[] gains = {0.5, -3, 7};
        DoubleMap map = x -> x * factor - 0.5;
        DoubleIndexedMap indexed = (x, i) -> x * gains[i % 3] + i;
        DoubleFilter filter = x -> x > 0;
        DoubleMap2 two = (a, b) -> a - 2 * b;
        DoubleMap3 three = (a, b, c) -> a - b * c;
        DoubleMap4 four = (a, b, c, d) -> a < b ? c : d - a;
        List<ToDoubleFunction<List<Number>>> at = List.of(
                row -> row.get(0).doubleValue(),
                row -> row.get(1).doubleValue(),
                row -> row.get(2).doubleValue(),
                row -> row.get(3).doubleValue());
        return new Facade<>(
                double[].class,
                Number::doubleValue,
                new Step<>(gpu.fusedMap(map), map),
                new Step<>(gpu.fusedMapIndexed(indexed), indexed),
                new Step<>(gpu.filter(filter), filter),
                List.of(
                        new Step<>(gpu.fusedMapColumns(two), two),
                        new Step<>(gpu.fusedMapColumns(three), three),
                        new Step<>(gpu.fusedMapColumns(four), four)),
                gpu.pack(Number::doubleValue),
                length -> gpu.pack(Number::doubleValue, length),
                List.of(
                        gpu.packColumns(at.get(0), at.get(1)),
                        gpu.packColumns(at.get(0), at.get(1), at.get(2)),
                        gpu.packColumns(at.get(0), at.get(1), at.get(2), at.get(3))),
                gpu.unpack(),
                gpu.mapItems(Number::doubleValue, map, (item, result) -> List.of(item, result)));
    }

    static Facade<float[]> floats(FloatOperators gpu) {
        float factor = 1.1f;
        float[] gains = {0.5f, -3, 7};
        FloatMap map = x -> x * factor - 0.5f;
        FloatIndexedMap indexed = (x, i) -> x * gains[i % 3] + i;
        FloatFilter filter = x -> x > 0;
        FloatMap2 two = (a, b) -> a - 2 * b;
        FloatMap3 three = (a, b, c) -> a - b * c;
        FloatMap4 four = (a, b, c, d) -> a < b ? c : d - a;
        List<ToFloatFunction<List<Number>>> at = List.of(
                row -> row.get(0).floatValue(),
                row -> row.get(1).floatValue(),
                row -> row.get(2).floatValue(),
                row -> row.get(3).floatValue());
        return new Facade<>(
                float[].class,
                Number::floatValue,
                new Step<>(gpu.fusedMap(map), map),
                new Step<>(gpu.fusedMapIndexed(indexed), indexed),
                new Step<>(gpu.filter(filter), filter),
                List.of(
                        new Step<>(gpu.fusedMapColumns(two), two),
                        new Step<>(gpu.fusedMapColumns(three), three),
                        new Step<>(gpu.fusedMapColumns(four), four)),
                gpu.pack(Number::floatValue),
                length -> gpu.pack(Number::floatValue, length),
                List.of(
                        gpu.packColumns(at.get(0), at.get(1)),
                        gpu.packColumns(at.get(0), at.get(1), at.get(2)),
                        gpu.packColumns(at.get(0), at.get(1), at.get(2), at.get(3))),
                gpu.unpack(),
                gpu.mapItems(Number::floatValue, map, (item, result) -> List.of(item, result)));
    }

    static Facade<long[]> longs(LongOperators gpu) {
        long factor = 5_000_000_011L;
        long[] gains = {5, -3, 7};
        LongMap map = x -> x * factor - 5;
        LongIndexedMap indexed = (x, i) -> x * gains[i % 3] + i;
        LongFilter filter = x -> x > 0;
        LongMap2 two = (a, b) -> a - 2 * b;
        LongMap3 three = (a, b, c) -> a - b * c;
        LongMap4 four = (a, b, c, d) -> a < b ? c : d - a;
        List<ToLongFunction<List<Number>>> at = List.of(
                row -> row.get(0).longValue(),
                row -> row.get(1).longValue(),
                row -> row.get(2).longValue(),
                row -> row.get(3).longValue());
        return new Facade<>(
                long[].class,
                Number::longValue,
                new Step<>(gpu.fusedMap(map), map),
                new Step<>(gpu.fusedMapIndexed(indexed), indexed),
                new Step<>(gpu.filter(filter), filter),
                List.of(
                        new Step<>(gpu.fusedMapColumns(two), two),
                        new Step<>(gpu.fusedMapColumns(three), three),
                        new Step<>(gpu.fusedMapColumns(four), four)),
                gpu.pack(Number::longValue),
                length -> gpu.pack(Number::longValue, length),
                List.of(
                        gpu.packColumns(at.get(0), at.get(1)),
                        gpu.packColumns(at.get(0), at.get(1), at.get(2)),
                        gpu.packColumns(at.get(0), at.get(1), at.get(2), at.get(3))),
                gpu.unpack(),
                gpu.mapItems(Number::longValue, map, (item, result) -> List.of(item, result)));
    }

    static Facade<int[]> ints(IntOperators gpu) {
        int factor = 1_000_003;
        int[] gains = {5, -3, 7};
        IntMap map = x -> x * factor - 5;
        IntIndexedMap indexed = (x, i) -> x * gains[i % 3] + i;
        IntFilter filter = x -> x > 0;
        IntMap2 two = (a, b) -> a - 2 * b;
        IntMap3 three = (a, b, c) -> a - b * c;
        IntMap4 four = (a, b, c, d) -> a < b ? c : d - a;
        List<ToIntFunction<List<Number>>> at = List.of(
                row -> row.get(0).intValue(),
                row -> row.get(1).intValue(),
                row -> row.get(2).intValue(),
                row -> row.get(3).intValue());
        return new Facade<>(
                int[].class,
                Number::intValue,
                new Step<>(gpu.fusedMap(map), map),
                new Step<>(gpu.fusedMapIndexed(indexed), indexed),
                new Step<>(gpu.filter(filter), filter),
                List.of(
                        new Step<>(gpu.fusedMapColumns(two), two),
                        new Step<>(gpu.fusedMapColumns(three), three),
                        new Step<>(gpu.fusedMapColumns(four), four)),
                gpu.pack(Number::intValue),
                length -> gpu.pack(Number::intValue, length),
                List.of(
                        gpu.packColumns(at.get(0), at.get(1)),
                        gpu.packColumns(at.get(0), at.get(1), at.get(2)),
                        gpu.packColumns(at.get(0), at.get(1), at.get(2), at.get(3))),
                gpu.unpack(),
                gpu.mapItems(Number::intValue, map, (item, result) -> List.of(item, result)));
    }
}
