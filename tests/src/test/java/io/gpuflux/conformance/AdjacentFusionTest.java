package io.gpuflux.conformance;

import static io.gpuflux.conformance.Pipelines.PATIENT;
import static io.gpuflux.conformance.Pipelines.batches;
import static io.gpuflux.conformance.Pipelines.expectArrays;
import static io.gpuflux.conformance.Pipelines.hidden;
import static io.gpuflux.conformance.Pipelines.results;
import static io.gpuflux.conformance.Pipelines.scale;
import static org.assertj.core.api.Assertions.assertThat;

import io.gpuflux.DoubleOperators;
import io.gpuflux.GpuOperator;
import io.gpuflux.GpuOperators;
import io.gpuflux.IntOperators;
import io.gpuflux.histogram.Bins;
import io.gpuflux.histogram.Histogram;
import io.gpuflux.scheduler.Backend;
import io.gpuflux.scheduler.GpuScheduler;
import io.gpuflux.scheduler.SchedulerStats;
import io.gpuflux.testing.NoLaunch;
import io.gpuflux.testing.OnEveryTarget;
import io.gpuflux.testing.Target;
import io.micrometer.context.ContextRegistry;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.io.TempDir;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Hooks;
import reactor.core.publisher.Operators;
import reactor.test.StepVerifier;
import reactor.util.context.Context;

/** Adjacent operators make one kernel and one trip, and give what they give apart. */
class AdjacentFusionTest {
    private static final int LENGTH = 1 << 14;
    private static final long BYTES = (long) LENGTH * Double.BYTES;

    /** Room for captured values, padding and a few counters. */
    private static final long SLACK = BYTES / 8;

    private final double[] values = new Random(3).doubles(LENGTH).toArray();

    @AfterEach
    void resetHooks() {
        Hooks.resetOnOperatorDebug();
        Hooks.resetOnEachOperator();
        Hooks.disableAutomaticContextPropagation();
    }

    @OnEveryTarget
    void aRunOfMapsIsOneKernelAndOneTrip(Target target) {
        GpuOperators gpu = target.operators().batching(LENGTH, PATIENT);

        expectTrips(target, 1, Flux.just(values).transform(scale(gpu, 2)).transform(scale(gpu, 3)));
        expectTrips(target, 1, Flux.just(values).transform(scale(gpu, 2).andThen(scale(gpu, 3))));
        expectTrips(target, 2, Flux.just(values).transform(scale(gpu, 2)).transform(hidden(scale(gpu, 3))));
    }

    @OnEveryTarget
    void onlyCountsComeBackFromMapsAFilterAndAHistogram(Target target) {
        GpuOperators gpu = target.operators().batching(LENGTH, PATIENT);
        GpuOperator<double[], double[]> filter = gpu.doubles().filter(x -> x > 0);
        GpuOperator<double[], Histogram> count = gpu.doubles().histogram(Bins.even(0, 1, 16));
        Flux<double[]> scaled = Flux.just(values).transform(scale(gpu, 2));
        SchedulerStats before = target.scheduler().stats();

        Histogram fused = results(scaled.transform(filter).transform(count)).get(0);

        SchedulerStats after = target.scheduler().stats();
        if (target.isOpenCl()) {
            assertThat(after.kernelLaunches() - before.kernelLaunches()).isOne();
            assertThat(after.bytesToDevice() - before.bytesToDevice()).isBetween(BYTES, BYTES + SLACK);
            assertThat(after.bytesFromDevice() - before.bytesFromDevice()).isBetween(1L, SLACK);
        }
        Histogram unfused = results(scaled.transform(hidden(filter)).transform(hidden(count)))
                .get(0);
        assertThat(fused.counts()).isEqualTo(unfused.counts());
        assertThat(fused.overflow()).isEqualTo(unfused.overflow());
        assertThat(fused.total())
                .isEqualTo(Arrays.stream(values).filter(x -> x * 2 - 0.5 > 0).count());
    }

    @OnEveryTarget
    void reactorsHooksNeitherStopFusionNorHideAUsersOperator(Target target) {
        GpuOperators gpu = target.operators().batching(LENGTH, PATIENT);
        List<UnaryOperator<Flux<double[]>>> usersOperators = List.of(
                flux -> flux.contextWrite(Context.of("key", 1)),
                Flux::checkpoint,
                flux -> flux.checkpoint("light"),
                Flux::hide,
                flux -> flux.map(array -> array),
                flux -> flux.name("named"),
                flux -> flux.contextCapture());
        for (int hooks = 0; hooks < 4; hooks++) {
            resetHooks();
            if ((hooks & 1) != 0) {
                Hooks.onOperatorDebug();
            }
            if ((hooks & 2) != 0) {
                Hooks.enableAutomaticContextPropagation();
            }
            Flux<double[]> first = Flux.just(values).transform(scale(gpu, 2));

            expectTrips(target, 1, first.transform(scale(gpu, 3)));
            expectTrips(target, 1, Flux.just(values).transform(scale(gpu, 2).andThen(scale(gpu, 3))));
            for (UnaryOperator<Flux<double[]>> between : usersOperators) {
                expectTrips(target, 2, between.apply(first).transform(scale(gpu, 3)));
            }
        }
    }

    @OnEveryTarget
    void aGlobalLiftIsABoundaryUnlessTheOperatorsAreComposed(Target target) {
        GpuOperators gpu = target.operators().batching(LENGTH, PATIENT);
        Hooks.onEachOperator(Operators.lift((operator, subscriber) -> subscriber));

        expectTrips(target, 2, Flux.just(values).transform(scale(gpu, 2)).transform(scale(gpu, 3)));
        expectTrips(target, 1, Flux.just(values).transform(scale(gpu, 2).andThen(scale(gpu, 3))));
        Hooks.enableAutomaticContextPropagation();
        expectTrips(target, 1, Flux.just(values).transform(scale(gpu, 2).andThen(scale(gpu, 3))));
    }

    @OnEveryTarget
    void threadLocalsArePropagatedPastAFusedChain(Target target) {
        ThreadLocal<String> trace = new ThreadLocal<>();
        ContextRegistry.getInstance().registerThreadLocalAccessor("trace", trace);
        Hooks.enableAutomaticContextPropagation();
        GpuOperators gpu = target.operators();
        try {
            StepVerifier.create(Flux.just(values)
                            .transform(scale(gpu, 2))
                            .transform(scale(gpu, 3))
                            .map(array -> String.valueOf(trace.get()))
                            .contextWrite(Context.of("trace", "abc")))
                    .expectNext("abc")
                    .verifyComplete();
        } finally {
            ContextRegistry.getInstance().removeThreadLocalAccessor("trace");
        }
    }

    @OnEveryTarget
    void operatorsAndPrefixesCanBeUsedAgain(Target target) {
        GpuOperators gpu = target.operators();
        GpuOperator<double[], double[]> twice = scale(gpu, 2);
        Flux<double[]> prefix = Flux.just(new double[] {1}).transform(twice);
        Flux<double[]> again = prefix.transform(twice);
        Flux<double[]> tenfold = prefix.transform(scale(gpu, 10));

        expectArrays(
                Flux.mergeSequential(
                        again,
                        tenfold,
                        prefix,
                        again,
                        Flux.just(new double[] {4}).transform(twice)),
                List.of(List.of(2.5), List.of(14.5), List.of(1.5), List.of(2.5), List.of(7.5)));
        expectArrays(again.repeat(2), Collections.nCopies(3, List.of(2.5)));
    }

    @OnEveryTarget
    void anIndexedMapAfterAFilterSeesTheNewPositions(Target target) {
        DoubleOperators gpu = target.operators().doubles();
        double[] gains = {10, 100};
        Double offset = 0.0;

        expectArrays(
                Flux.just(new double[] {-1, 2, -3, 4})
                        .transform(gpu.filter(x -> x > 0))
                        .transform(gpu.fusedMapIndexed((x, i) -> x * gains[i] + offset)),
                List.of(List.of(20.0, 400.0)));
    }

    @OnEveryTarget
    void aCachedKernelTakesALongerArray(Target target) {
        GpuOperators gpu = target.operators();
        Function<Flux<double[]>, Flux<double[]>> chain = scale(gpu, 2).andThen(scale(gpu, 3));
        expectArrays(Flux.just(new double[256]).transform(chain), List.of(Collections.nCopies(256, -2.0)));
        SchedulerStats before = target.scheduler().stats();

        expectArrays(Flux.just(new double[512]).transform(chain), List.of(Collections.nCopies(512, -2.0)));

        assertThat(target.scheduler().stats().kernelCompilations()).isEqualTo(before.kernelCompilations());
    }

    @NoLaunch // On the shared scheduler.
    @OnEveryTarget
    void seventyMapsAddUpColdWarmAndInANewScheduler(Target target, @TempDir Path cache) {
        Backend backend = target.scheduler().backend();
        for (int run = 0; run < 2; run++) {
            try (GpuScheduler scheduler =
                    GpuScheduler.builder().backend(backend).kernelCache(cache).build()) {
                IntOperators gpu =
                        GpuOperators.on(scheduler).tuning(target.tuning()).ints();
                Flux<int[]> sums = Flux.just(new int[40]);
                for (int addend : IntStream.rangeClosed(1, 70).toArray()) {
                    sums = sums.transform(gpu.fusedMap(x -> x + addend));
                }

                expectArrays(sums.repeat(1), Collections.nCopies(2, Collections.nCopies(40, 2485)));

                int onDevice = target.isOpenCl() ? 1 : 0;
                assertThat(scheduler.stats().kernelLaunches()).isEqualTo(2 * onDevice);
                assertThat(
                                run == 0
                                        ? scheduler.stats().kernelCompilations()
                                        : scheduler.stats().diskCacheHits())
                        .isGreaterThanOrEqualTo(onDevice);
            }
        }
    }

    /** Runs the values through a scale by 2 and one by 3. */
    private void expectTrips(Target target, int trips, Flux<double[]> flux) {
        SchedulerStats before = target.scheduler().stats();
        long batchesBefore = batches(target.scheduler());

        StepVerifier.create(flux)
                .expectNextMatches(array -> Arrays.equals(
                        array,
                        Arrays.stream(values).map(x -> (x * 2 - 0.5) * 3 - 0.5).toArray()))
                .verifyComplete();

        SchedulerStats after = target.scheduler().stats();
        long onDevice = target.isOpenCl() ? trips : 0;
        assertThat(GpuOperators.explain(flux).segments()).hasSize(trips);
        assertThat(batches(target.scheduler()) - batchesBefore).isEqualTo(trips);
        assertThat(after.kernelLaunches() - before.kernelLaunches()).isEqualTo(onDevice);
        assertThat(after.bytesToDevice() - before.bytesToDevice())
                .isBetween(onDevice * BYTES, onDevice * (BYTES + SLACK));
        assertThat(after.bytesFromDevice() - before.bytesFromDevice())
                .isBetween(onDevice * BYTES, onDevice * (BYTES + SLACK));
    }
}
