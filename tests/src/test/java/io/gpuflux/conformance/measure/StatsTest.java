package io.gpuflux.conformance.measure;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuflux.DoubleOperators;
import io.gpuflux.GpuOperators;
import io.gpuflux.histogram.Window;
import io.gpuflux.histogram.Windowed;
import io.gpuflux.measure.Stats;
import io.gpuflux.sparse.SparseMatrix;
import io.gpuflux.testing.OnEveryOpenClTarget;
import io.gpuflux.testing.OnEveryTarget;
import io.gpuflux.testing.Target;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Flux;
import reactor.test.StepVerifier;

/** The stats of arrays: of a stream, of its windows, and of each one. */
class StatsTest {
    private static final double[] AWKWARD = {0.0, -0.0, Double.NaN, Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY};
    private static final Duration DELAY = Duration.ofMillis(1);

    @OnEveryTarget
    void statsAreThoseOfAPlainLoopAtAnyBatching(Target target) {
        Random random = new Random(1);
        for (int trial = 0; trial < 8; trial++) {
            DoubleOperators gpu =
                    target.operators().batching(1 << (2 * trial + 2), DELAY).doubles();
            double base = trial % 2 == 0 ? 1e12 : 0;
            int longest = 20 << trial;
            List<double[]> arrays = Stream.generate(
                            () -> values(random, random.nextInt(4) == 0 ? 0 : random.nextInt(longest), base))
                    .limit(12)
                    .toList();
            double[] all = arrays.stream().flatMapToDouble(Arrays::stream).toArray();
            Flux<double[]> source = Flux.fromIterable(arrays);
            String label = "trial " + trial;

            ExactStats.check(label, source.transform(gpu.stats()).single().block(), all);
            List<Stats> each = source.transform(gpu.statsOfEach()).collectList().block();
            assertThat(each).hasSameSizeAs(arrays);
            IntStream.range(0, arrays.size())
                    .forEach(i -> ExactStats.check(label + ", array " + i, each.get(i), arrays.get(i)));
            ExactStats.check(
                    label + ", merged", each.stream().reduce(Stats::merge).orElseThrow(), all);

            int size = trial == 7 ? 8192 : longest / 3;
            List<Windowed<Stats>> windows = source.transform(gpu.stats(Window.count(size)))
                    .collectList()
                    .block();
            assertThat(windows).hasSize((all.length + size - 1) / size);
            for (int i = 0; i < windows.size(); i++) {
                ExactStats.check(
                        label + ", window " + i,
                        windows.get(i).value(),
                        Arrays.copyOfRange(all, i * size, Math.min(all.length, i * size + size)));
            }
        }
    }

    @Tag("oclgrind")
    @OnEveryTarget
    void whatAFilterDropsIsNotEvenCountedAsNotFinite(Target target) {
        DoubleOperators gpu = target.operators().doubles();
        double[] array = values(new Random(2), 700, 0);
        Flux<Stats> stats = Flux.just(array, new double[] {5, 6})
                .transform(gpu.filter(x -> !(x > 1)))
                .transform(gpu.statsOfEach());

        assertThat(GpuOperators.explain(stats).segments()).hasSize(1);
        StepVerifier.create(stats)
                .assertNext(first -> ExactStats.check(
                        "kept",
                        first,
                        Arrays.stream(array).filter(x -> !(x > 1)).toArray()))
                .assertNext(second -> ExactStats.check("none kept", second))
                .verifyComplete();
    }

    @OnEveryTarget
    void eachProductHasItsOwnStats(Target target) {
        DoubleOperators gpu = target.operators().doubles();
        int[] rows = IntStream.range(0, 40).toArray();
        SparseMatrix ramp = SparseMatrix.coo(
                40, 1, rows, new int[40], Arrays.stream(rows).asDoubleStream().toArray());

        List<Stats> each = Flux.range(1, 11)
                .map(i -> new double[] {i})
                .transform(gpu.spmv(ramp))
                .transform(gpu.statsOfEach())
                .collectList()
                .block();

        assertThat(each).hasSize(11);
        IntStream.range(0, 11)
                .forEach(i -> ExactStats.check(
                        "vector " + i,
                        each.get(i),
                        Arrays.stream(rows).mapToDouble(row -> row * (i + 1)).toArray()));
    }

    @OnEveryTarget
    void narrowAndUnsignedValuesAreTheNumbersThatTheyStandFor(Target target) {
        GpuOperators gpu = target.operators();
        Flux<short[]> shorts = Flux.just(new short[] {-1, 2, -32768});

        ExactStats.check("signed", shorts.transform(gpu.shorts().stats()).blockLast(), -1, 2, -32768);
        ExactStats.check(
                "unsigned", shorts.transform(gpu.unsignedShorts().stats()).blockLast(), 65535, 2, 32768);
    }

    @OnEveryOpenClTarget
    void onlyTheMomentsComeBack(Target target) {
        double[] array = values(new Random(3), 50_000, 0);
        long before = target.scheduler().stats().bytesFromDevice();

        ExactStats.check(
                "all",
                Flux.just(array).transform(target.operators().doubles().stats()).blockLast(),
                array);

        assertThat(target.scheduler().stats().bytesFromDevice() - before).isLessThan(1000);
    }

    @Test
    void hugeValuesOverflowOnlyTheFiguresThatMust() {
        DoubleOperators gpu = Target.JVM.operators().doubles();
        Stats equal =
                Flux.just(new double[] {1e308, 1e308}).transform(gpu.stats()).blockLast();
        Stats apart =
                Flux.just(new double[] {-1e200, 3e200}).transform(gpu.stats()).blockLast();

        assertThat(List.of(equal.sum(), equal.mean(), equal.variance(), equal.rms()))
                .containsExactly(Double.POSITIVE_INFINITY, 1e308, 0.0, 1e308);
        assertThat(List.of(apart.mean(), apart.variance()))
                .containsExactly((3e200 - 1e200) / 2, Double.POSITIVE_INFINITY);
        assertThat(Flux.just(new double[] {Double.MAX_VALUE, Double.MAX_VALUE, 1, 2})
                        .transform(gpu.stats())
                        .blockLast()
                        .mean())
                .isEqualTo(Double.POSITIVE_INFINITY);
    }

    private static double[] values(Random random, int length, double base) {
        double[] values = new double[length];
        Arrays.setAll(
                values,
                i -> random.nextInt(20) == 0
                        ? AWKWARD[base == 0 ? random.nextInt(5) : 2 + random.nextInt(3)]
                        : base + random.nextGaussian());
        return values;
    }
}
