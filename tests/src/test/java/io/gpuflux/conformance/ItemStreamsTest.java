package io.gpuflux.conformance;

import static io.gpuflux.conformance.Pipelines.PATIENT;
import static io.gpuflux.conformance.Pipelines.batches;
import static io.gpuflux.conformance.Pipelines.expectArrays;
import static io.gpuflux.conformance.Pipelines.scale;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.gpuflux.DoubleOperators;
import io.gpuflux.GpuOperator;
import io.gpuflux.GpuOperators;
import io.gpuflux.LongOperators;
import io.gpuflux.sparse.SparseMatrix;
import io.gpuflux.testing.NoLaunch;
import io.gpuflux.testing.OnEveryTarget;
import io.gpuflux.testing.Target;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import reactor.core.publisher.Flux;
import reactor.test.StepVerifier;

/** Streams of single items: pack, unpack and mapItems. */
class ItemStreamsTest {
    @OnEveryTarget
    void itemsComeBackInOrder(Target target) {
        for (GpuOperators gpu : List.of(
                target.operators(),
                target.operators().batching(64, Duration.ZERO),
                target.operators().batching(7, PATIENT))) {
            for (int count : new int[] {0, 1, 500}) {
                Facade.all(gpu).forEach(facade -> roundTrips(facade, facade.values(count, count)));
            }
        }
    }

    /** A batch's memory is used again for later items. */
    @OnEveryTarget
    void arraysThatWereEmittedNeverChange(Target target) {
        GpuOperators gpu = target.operators().batching(32, PATIENT);
        Flux<double[]> packed = Flux.range(0, 2000).transform(gpu.doubles().pack(i -> i));
        double[] items = IntStream.range(0, 2000).asDoubleStream().toArray();

        assertThat(valuesAtTheEnd(packed)).isEqualTo(items);
        assertThat(valuesAtTheEnd(packed.transform(gpu.doubles().fusedMap(x -> x))))
                .isEqualTo(items);
    }

    private static double[] valuesAtTheEnd(Flux<double[]> arrays) {
        return arrays.collectList().block().stream()
                .flatMapToDouble(Arrays::stream)
                .toArray();
    }

    @OnEveryTarget
    void packMakesArraysOfTheGivenLength(Target target) {
        for (int length : new int[] {1, 6, 30}) {
            Facade.all(target.operators().batching(16, PATIENT)).forEach(facade -> packs(facade, length));
        }
    }

    @OnEveryTarget
    void aShortTailIsAnError(Target target) {
        GpuOperators gpu = target.operators();

        StepVerifier.create(Flux.range(0, 5)
                        .transform(gpu.doubles().pack(i -> i, 3))
                        .transform(scale(gpu, 1)))
                .assertNext(array -> assertThat(array).containsExactly(-0.5, 0.5, 1.5))
                .verifyErrorSatisfies(error -> assertThat(error)
                        .isInstanceOf(IllegalArgumentException.class)
                        .hasMessageContaining("2 items left over, but pack needs 3"));
    }

    @NoLaunch
    @OnEveryTarget
    void packAndUnpackAloneStayOnTheHost(Target target) {
        LongOperators gpu = target.operators().batching(4, PATIENT).longs();
        long before = batches(target.scheduler());

        expectArrays(Flux.range(0, 6).transform(gpu.pack(i -> i)), List.of(List.of(0L, 1L, 2L, 3L), List.of(4L, 5L)));
        StepVerifier.create(Flux.just(new long[0], new long[] {1, 2, 3, 4, 5}, new long[0], new long[] {6})
                        .transform(gpu.unpack()))
                .expectNext(1L, 2L, 3L, 4L, 5L, 6L)
                .verifyComplete();

        assertThat(batches(target.scheduler())).isEqualTo(before);
    }

    @NoLaunch
    @OnEveryTarget
    void plainPackIsRefusedBeforeWhatGoesByPosition(Target target) {
        GpuOperators operators = target.operators();
        DoubleOperators gpu = operators.doubles();
        Flux<double[]> packed = Flux.range(0, 4).transform(gpu.pack(i -> i));
        SparseMatrix one = SparseMatrix.csr(1, 1, new int[] {0, 1}, new int[] {0}, new double[] {2});

        for (GpuOperator<double[], double[]> positional :
                List.of(gpu.fusedMapIndexed((x, i) -> x + i), gpu.spmv(one))) {
            for (Flux<double[]> source : List.of(
                    packed,
                    packed.transform(scale(operators, 2)),
                    packed.transform(scale(operators.batching(9, PATIENT), 2)))) {
                assertThatIllegalArgumentException()
                        .isThrownBy(() -> source.transform(positional))
                        .withMessageContaining("pack(extractor, length)");
            }
        }
        assertThatIllegalArgumentException()
                .isThrownBy(() -> gpu.pack(Integer::doubleValue, 0))
                .withMessage("length must be positive, not 0");
    }

    private static <A> void roundTrips(Facade<A> facade, List<Number> values) {
        Flux<Number> items = Flux.fromIterable(values);

        StepVerifier.create(items.transform(facade.pack())
                        .transform(facade.map().operator())
                        .transform(facade.unpack())
                        .cast(Number.class))
                .expectNextSequence(facade.mapped(values))
                .verifyComplete();
        StepVerifier.create(items.transform(facade.mapItems()))
                .expectNextSequence(values.stream()
                        .map(item -> List.of(item, facade.map().apply(item)))
                        .toList())
                .verifyComplete();
    }

    private static <A> void packs(Facade<A> facade, int length) {
        List<Number> values = facade.values(5 * length, length);

        expectArrays(
                Flux.fromIterable(values)
                        .transform(facade.pack(length))
                        .transform(facade.map().operator()),
                IntStream.range(0, 5)
                        .mapToObj(i -> facade.mapped(values.subList(i * length, (i + 1) * length)))
                        .toList());
    }
}
