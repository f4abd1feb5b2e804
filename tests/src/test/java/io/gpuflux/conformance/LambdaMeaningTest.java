package io.gpuflux.conformance;

import static io.gpuflux.conformance.Pipelines.PATIENT;
import static io.gpuflux.conformance.Pipelines.expectArrays;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gpuflux.DoubleOperators;
import io.gpuflux.GpuOperator;
import io.gpuflux.GpuOperators;
import io.gpuflux.IntOperators;
import io.gpuflux.UnsupportedLambdaException;
import io.gpuflux.function.DoubleIndexedMap;
import io.gpuflux.function.DoubleToFloatMap;
import io.gpuflux.function.DoubleToIntMap;
import io.gpuflux.function.DoubleToLongMap;
import io.gpuflux.function.FloatIndexedMap;
import io.gpuflux.function.FloatToDoubleMap;
import io.gpuflux.function.FloatToIntMap;
import io.gpuflux.function.FloatToLongMap;
import io.gpuflux.function.IntMap2;
import io.gpuflux.function.IntToDoubleMap;
import io.gpuflux.function.IntToFloatMap;
import io.gpuflux.function.IntToLongMap;
import io.gpuflux.function.LongToDoubleMap;
import io.gpuflux.function.LongToFloatMap;
import io.gpuflux.function.LongToIntMap;
import io.gpuflux.testing.NoLaunch;
import io.gpuflux.testing.OnEveryTarget;
import io.gpuflux.testing.Target;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.function.ToIntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import reactor.core.publisher.Flux;
import reactor.test.StepVerifier;

/** Lambdas mean through the operators what they mean in Java. */
class LambdaMeaningTest {
    private static double mutable = 1;

    @OnEveryTarget
    void everyConversionIsJavas(Target target) {
        GpuOperators gpu = target.operators().batching(100, PATIENT);
        List<Number> values = Facade.doubles(gpu.doubles()).values(333, 1);
        DoubleToFloatMap df = x -> (float) x;
        FloatToDoubleMap fd = x -> x * 1.5;
        DoubleToLongMap dl = x -> (long) x;
        LongToDoubleMap ld = x -> x / 3.0;
        DoubleToIntMap di = x -> (int) x;
        IntToFloatMap nf = x -> x * 1.25f;
        FloatToLongMap fl = x -> (long) x;
        LongToFloatMap lf = x -> x - 1;
        FloatToIntMap fi = x -> (int) x;
        IntToLongMap il = x -> x * 3L;
        LongToIntMap li = x -> (int) x;
        IntToDoubleMap id = x -> x / 7.0;

        Flux<double[]> converted = Flux.just(
                        values.stream().mapToDouble(Number::doubleValue).toArray())
                .transform(gpu.doubles().fusedMapToFloat(df))
                .transform(gpu.floats().fusedMapToDouble(fd))
                .transform(gpu.doubles().fusedMapToLong(dl))
                .transform(gpu.longs().fusedMapToDouble(ld))
                .transform(gpu.doubles().fusedMapToInt(di))
                .transform(gpu.ints().fusedMapToFloat(nf))
                .transform(gpu.floats().fusedMapToLong(fl))
                .transform(gpu.longs().fusedMapToFloat(lf))
                .transform(gpu.floats().fusedMapToInt(fi))
                .transform(gpu.ints().fusedMapToLong(il))
                .transform(gpu.longs().fusedMapToInt(li))
                .transform(gpu.ints().fusedMapToDouble(id));

        Stream<Number> expected = values.stream();
        for (Serializable step : List.of(df, fd, dl, ld, di, nf, fl, lf, fi, il, li, id)) {
            expected = expected.map(value -> (Number) Pipelines.inJava(step, value));
        }
        expectArrays(converted, List.of(expected.toList()));
        assertThat(GpuOperators.explain(converted).segments()).hasSize(1);
    }

    @OnEveryTarget
    void aWidenedIntIsMultipliedInSixtyFourBits(Target target) {
        int[] largest = new int[37];
        Arrays.fill(largest, Integer.MAX_VALUE);

        expectArrays(
                Flux.just(largest)
                        .transform(
                                target.operators().batching(20, PATIENT).ints().fusedMapToLong(x -> (long) x * 100)),
                List.of(Collections.nCopies(37, 214_748_364_700L)));
    }

    @OnEveryTarget
    void aNarrowedResultIsFilteredAtItsOwnSize(Target target) {
        GpuOperators gpu = target.operators().batching(3, PATIENT);

        expectArrays(
                Flux.just(new double[] {Double.NaN, 1e30, -2.9, 5.9, -1e30})
                        .transform(gpu.doubles().fusedMapToInt(x -> (int) x))
                        .transform(gpu.ints().filter(x -> x >= 0)),
                List.of(List.of(0, Integer.MAX_VALUE, 5)));
    }

    @OnEveryTarget
    void floatsRoundTwiceAndKeepJavasNaN(Target target) {
        FloatIndexedMap cases = (x, i) -> i == 0 ? (int) x : i == 1 ? Math.max(x, 0f) : x * 1.1f + 0.3f;
        float[] values = new float[200];
        List<Number> expected = new ArrayList<>(List.of(0f, Float.NaN));
        Arrays.fill(values, Float.NaN);
        for (int i = 2; i < values.length; i++) {
            values[i] = i / 7f;
            expected.add(values[i] * 1.1f + 0.3f);
        }

        expectArrays(
                Flux.just(values).transform(target.operators().floats().fusedMapIndexed(cases)), List.of(expected));
        assertThat(IntStream.range(2, values.length))
                .as("a value that one rounding would change")
                .anyMatch(i -> !expected.get(i).equals(Math.fma(values[i], 1.1f, 0.3f)));
    }

    @OnEveryTarget
    void shortCircuitBranchesMergeAsInJava(Target target) {
        IntOperators gpu = target.operators().ints();
        IntMap2 test = (c, v) -> c == 3 || (c == 2 && v == -1) ? 1 : 0;
        ToIntFunction<Integer> c = i -> i / 9 - 4;
        ToIntFunction<Integer> v = i -> i % 9 - 4;

        StepVerifier.create(Flux.range(0, 81)
                        .transform(gpu.packColumns(c, v))
                        .transform(gpu.fusedMapColumns(test))
                        .transform(gpu.unpack()))
                .expectNextSequence(IntStream.range(0, 81)
                        .mapToObj(i -> test.apply(c.applyAsInt(i), v.applyAsInt(i)))
                        .toList())
                .verifyComplete();
    }

    @OnEveryTarget
    void whatMathMakesExactStaysExact(Target target) {
        DoubleIndexedMap cases = (x, i) ->
                i < 2 ? Math.log10(x) : Math.pow(x, i == 2 ? 2 : i == 3 ? Double.NaN : Double.POSITIVE_INFINITY);

        expectArrays(
                Flux.just(new double[] {1000, -0.0, 3, 1, -1})
                        .transform(target.operators().doubles().fusedMapIndexed(cases)),
                List.of(List.of(3.0, Double.NEGATIVE_INFINITY, 9.0, Double.NaN, Double.NaN)));
    }

    @OnEveryTarget
    void capturedValuesAreReadOnceAndNewOnesCompileNothing(Target target) {
        double[] gains = {2, 3};
        GpuOperator<double[], double[]> first = calibrate(target, gains, 1.0);
        gains[0] = 100;
        expectArrays(Flux.just(new double[] {1, 1}).transform(first), List.of(List.of(3.0, 4.0)));
        long compilations = target.scheduler().stats().kernelCompilations();

        expectArrays(
                Flux.just(new double[] {1, 1}).transform(calibrate(target, gains, 0.0)), List.of(List.of(100.0, 3.0)));
        expectArrays(
                Flux.just(new double[] {1, 1, 1}).transform(calibrate(target, new double[] {5, 6, 7}, -1.0)),
                List.of(List.of(4.0, 5.0, 6.0)));

        assertThat(target.scheduler().stats().kernelCompilations()).isEqualTo(compilations);
    }

    @NoLaunch
    @OnEveryTarget
    void anUntranslatableLambdaIsRefusedWhenTheOperatorIsMade(Target target) {
        DoubleOperators gpu = target.operators().doubles();
        List<Runnable> refused = List.of(
                () -> gpu.fusedMap(x -> x * mutable),
                () -> gpu.fusedMapIndexed((x, i) -> x + Math.random()),
                () -> gpu.fusedMapToInt(x -> Double.toString(x).length()),
                () -> gpu.fusedMapColumns((a, b) -> a + b + System.nanoTime()),
                () -> gpu.filter(x -> x > mutable),
                () -> gpu.<Double, Double>mapItems(x -> x, x -> x * mutable, (item, result) -> result));

        assertThat(refused)
                .allSatisfy(make -> assertThatThrownBy(make::run)
                        .isInstanceOf(UnsupportedLambdaException.class)
                        .hasMessageContaining("LambdaMeaningTest.java:"));
    }

    private static GpuOperator<double[], double[]> calibrate(Target target, double[] gains, Double offset) {
        return target.operators().doubles().fusedMapIndexed((x, i) -> x * gains[i] + offset);
    }
}
