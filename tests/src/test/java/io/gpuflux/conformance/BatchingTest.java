package io.gpuflux.conformance;

import static io.gpuflux.conformance.Pipelines.PATIENT;
import static io.gpuflux.conformance.Pipelines.batches;
import static io.gpuflux.conformance.Pipelines.hidden;
import static io.gpuflux.conformance.Pipelines.results;
import static io.gpuflux.conformance.Pipelines.scale;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.gpuflux.GpuOperator;
import io.gpuflux.GpuOperators;
import io.gpuflux.IntOperators;
import io.gpuflux.function.DoubleMap;
import io.gpuflux.testing.Invariants;
import io.gpuflux.testing.OnEveryTarget;
import io.gpuflux.testing.Target;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import reactor.core.publisher.Flux;
import reactor.test.StepVerifier;
import reactor.test.publisher.TestPublisher;

/** Where batches end, when they leave, and that no result depends on it. */
class BatchingTest {
    private static final Duration DELAY = Duration.ofSeconds(10);
    private static final double POISON = 12_345;
    private static final DoubleMap WAVE = x -> Math.sin(x) + Math.log1p(Math.abs(x)) / (1 / (x == POISON ? 0 : 1));

    @OnEveryTarget
    void smallArraysShareABatchAndLargeOnesSpanSeveral(Target target) {
        GpuOperator<double[], double[]> map = scale(target.operators().batching(100, PATIENT), 2);
        long before = batches(target.scheduler());

        assertThat(results(Flux.just(new double[20]).repeat(9).transform(map))).hasSize(10);
        assertThat(batches(target.scheduler()) - before).isEqualTo(2);

        assertThat(results(Flux.just(new double[401]).transform(map))).hasSize(1);
        assertThat(batches(target.scheduler()) - before).isEqualTo(2 + 5);
    }

    @OnEveryTarget
    void aFullBatchLeavesAtOnce(Target target) {
        StepVerifier.create(Flux.just(new double[4])
                        .repeat(1)
                        .concatWith(Flux.never())
                        .transform(scale(target.operators().batching(8, PATIENT), 2)))
                .expectNextCount(2)
                .thenCancel()
                .verify();
    }

    @OnEveryTarget
    void aBatchOfEmptyArraysLeavesBeforePrefetchingStops(Target target) {
        Flux<double[]> endless =
                Flux.just(new double[] {1}).concatWith(Flux.just(new double[0]).repeat());

        StepVerifier.create(endless.transform(scale(target.operators().batching(1000, PATIENT), 2)), 5000)
                .expectNextCount(5000)
                .thenCancel()
                .verify();
    }

    @OnEveryTarget
    void aBatchGrowsUntilItsOldestValueHasWaited(Target target) {
        GpuOperator<double[], double[]> map = scale(target.operators().batching(100, DELAY), 2);
        TestPublisher<double[]> source = TestPublisher.create();
        long before = batches(target.scheduler());

        StepVerifier.withVirtualTime(() -> source.flux().transform(map))
                .expectSubscription()
                .then(() -> source.next(new double[1]))
                .expectNoEvent(DELAY.minusNanos(1))
                .then(() -> source.next(new double[2]))
                .thenAwait(Duration.ofNanos(1))
                .expectNextCount(2)
                .then(source::complete)
                .verifyComplete();

        assertThat(batches(target.scheduler()) - before).isOne();
    }

    @Test
    @ExtendWith(Invariants.class)
    void theDefaultDelayIsAMillisecondForEachBatch() {
        TestPublisher<Integer> source = TestPublisher.create();
        Duration almost = Duration.ofMillis(1).minusNanos(1);

        StepVerifier.withVirtualTime(() -> source.flux()
                        .transform(Target.JVM.operators().ints().pack(i -> i))
                        .map(Pipelines::boxed))
                .expectSubscription()
                .then(() -> source.next(1))
                .expectNoEvent(almost)
                .then(() -> source.next(2))
                .thenAwait(Duration.ofNanos(1))
                .expectNext(List.of(1, 2))
                .expectNoEvent(Duration.ofNanos(300))
                .then(() -> source.next(3))
                .expectNoEvent(almost)
                .thenAwait(Duration.ofNanos(1))
                .expectNext(List.of(3))
                .thenCancel()
                .verify();
    }

    @Test
    @ExtendWith(Invariants.class)
    void anOverdueBatchGrowsWhileItCannotBeTaken() {
        IntOperators gpu = Target.JVM.operators().batching(10_000, DELAY).ints();
        List<int[]> arrays = new ArrayList<>();

        StepVerifier.withVirtualTime(
                        () -> Flux.interval(DELAY.multipliedBy(2))
                                .take(1000)
                                .concatWith(Flux.never())
                                .transform(gpu.pack(Long::intValue)),
                        0)
                .expectSubscription()
                .thenAwait(DELAY.multipliedBy(3000))
                .thenRequest(Long.MAX_VALUE)
                .thenConsumeWhile(array -> array.length == 1, arrays::add)
                .consumeNextWith(arrays::add)
                .thenCancel()
                .verify();

        assertThat(arrays.stream().flatMapToInt(Arrays::stream).toArray())
                .isEqualTo(IntStream.range(0, 1000).toArray());
    }

    @OnEveryTarget
    void itemsFromASlowSourceWaitForDemand(Target target) {
        GpuOperators gpu = target.operators().batching(100, DELAY);
        Facade<long[]> longs = Facade.longs(gpu.longs());

        StepVerifier.withVirtualTime(
                        () -> Flux.<Number>fromStream(IntStream.range(0, 40).mapToObj(Long::valueOf))
                                .delayElements(DELAY.multipliedBy(3))
                                .transform(longs.mapItems())
                                .map(pair -> pair.get(0)),
                        1)
                .thenAwait(DELAY.multipliedBy(200))
                .expectNext(0L)
                .thenRequest(39)
                .expectNextSequence(
                        IntStream.range(1, 40).mapToObj(Long::valueOf).toList())
                .verifyComplete();
    }

    @OnEveryTarget
    void evenTranscendentalResultsDependOnNeitherBatchingNorPositionNorFusion(Target target) {
        List<Number> values = Facade.doubles(target.operators().doubles()).values(600, 5);
        List<List<Double>> runs = new ArrayList<>();
        for (int length : new int[] {600, 1, 15, 200}) {
            GpuOperators gpu = target.operators().batching(length == 600 ? 1000 : 37, PATIENT);
            GpuOperator<double[], double[]> wave = gpu.doubles().fusedMap(WAVE);
            Flux<double[]> scaled = Flux.fromIterable(values)
                    .transform(gpu.doubles().pack(Number::doubleValue, length))
                    .transform(scale(gpu, 0.3));
            runs.add(results(scaled.transform(wave).transform(gpu.doubles().unpack())));
            runs.add(results(
                    scaled.transform(hidden(wave)).transform(gpu.doubles().unpack())));
        }

        assertThat(runs).containsOnly(runs.get(0));
        assertThat(runs.get(0)).hasSize(600).filteredOn(Double::isFinite).hasSizeGreaterThan(400);
    }

    @OnEveryTarget
    void resultsAreTheSameBitsWhenALaterElementOfTheirBatchFails(Target target) {
        GpuOperator<double[], double[]> wave =
                target.operators().batching(10_000, PATIENT).doubles().fusedMap(WAVE);
        double[] values = new Random(2).doubles(2000, -10, 10).toArray();
        double[] alone = results(Flux.just(values).transform(wave)).get(0);

        StepVerifier.create(Flux.just(values, new double[] {POISON}).transform(wave))
                .assertNext(array -> assertThat(Arrays.mismatch(array, alone)).isEqualTo(-1))
                .verifyError(ArithmeticException.class);
    }

    @Test
    void badBatchingIsRefused() {
        GpuOperators gpu = Target.JVM.operators();

        assertThatIllegalArgumentException()
                .isThrownBy(() -> gpu.batching(0, DELAY))
                .withMessageContaining("maxValues");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> gpu.batching(1, DELAY.negated()))
                .withMessageContaining("maxDelay");
    }

    @OnEveryTarget
    void theLargestSettingsWork(Target target) {
        GpuOperators gpu = target.operators().batching(Integer.MAX_VALUE, Duration.ofSeconds(Long.MAX_VALUE));

        StepVerifier.create(Flux.just(1, 2)
                        .transform(gpu.doubles().pack(i -> i))
                        .transform(scale(gpu, 2))
                        .transform(gpu.doubles().unpack()))
                .expectNext(1.5, 3.5)
                .verifyComplete();
    }
}
