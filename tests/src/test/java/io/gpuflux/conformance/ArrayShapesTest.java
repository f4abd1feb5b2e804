package io.gpuflux.conformance;

import static io.gpuflux.conformance.Pipelines.PATIENT;
import static io.gpuflux.conformance.Pipelines.batches;
import static io.gpuflux.conformance.Pipelines.expectArrays;
import static io.gpuflux.conformance.Pipelines.hidden;
import static io.gpuflux.conformance.Pipelines.results;
import static io.gpuflux.conformance.Pipelines.scale;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.gpuflux.Columns;
import io.gpuflux.DoubleOperators;
import io.gpuflux.GpuOperator;
import io.gpuflux.testing.NoLaunch;
import io.gpuflux.testing.OnEveryTarget;
import io.gpuflux.testing.Target;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Flux;
import reactor.test.StepVerifier;

/** One array out for each array in, whatever its length and type. */
class ArrayShapesTest {
    private static final int BATCH = 100;
    private static final List<Integer> LENGTHS =
            List.of(0, 1, 0, 2, 3, 7, 8, 9, 15, 16, 17, 31, 33, 99, 100, 101, 0, 200, 333, 1, 0);

    @OnEveryTarget
    void mapsArraysOfAnyLength(Target target) {
        for (int batch : new int[] {1, BATCH, 1 << 20}) {
            Facade.all(target.operators().batching(batch, PATIENT))
                    .forEach(facade -> maps(facade, batch == 1 ? List.of(0, 1, 17) : LENGTHS));
        }
    }

    @OnEveryTarget
    void mapsAnArrayThatOutgrowsTheDefaultBatch(Target target) {
        double[] large = IntStream.range(0, 5_000_003).asDoubleStream().toArray();
        long before = batches(target.scheduler());

        List<double[]> out = results(Flux.just(large).transform(scale(target.operators(), 3)));

        assertThat(Arrays.mismatch(
                        out.get(0), Arrays.stream(large).map(x -> x * 3 - 0.5).toArray()))
                .isEqualTo(-1);
        assertThat(batches(target.scheduler()) - before).isGreaterThan(1);
    }

    @Tag("oclgrind")
    @OnEveryTarget
    void positionsTablesAndFiltersFollowEachArray(Target target) {
        for (Facade<?> facade : Facade.all(target.operators().batching(BATCH, PATIENT))) {
            indexesAndFilters(facade, LENGTHS);
            // Positions in arrays of one length are worked out on the device, if a vector is no longer than an array.
            for (int length : new int[] {1, 5, 16, 17, 33}) {
                indexesAndFilters(facade, Collections.nCopies(7, length));
            }
        }
    }

    @Tag("oclgrind")
    @OnEveryTarget
    void mapsColumnsOfAnyLength(Target target) {
        List<Facade<?>> facades = Facade.all(target.operators().batching(BATCH, PATIENT));
        for (int type = 0; type < facades.size(); type++) {
            for (int count = 2; count <= 4; count++) {
                // Each kernel takes a build, so a device sees every type and every count, but not every pair.
                if (!target.isOpenCl() || type % 3 == count - 2) {
                    mapsColumns(facades.get(type), count);
                }
            }
        }
    }

    @OnEveryTarget
    void aFilterMayEmitAnEmptyArray(Target target) {
        DoubleOperators gpu = target.operators().batching(4, PATIENT).doubles();
        Flux<double[]> arrays = Flux.just(new double[] {-1}, new double[] {2, -2, 3}, new double[9], new double[0]);

        expectArrays(
                arrays.transform(gpu.filter(x -> x > 0)), List.of(List.of(), List.of(2.0, 3.0), List.of(), List.of()));
    }

    @NoLaunch
    @OnEveryTarget
    void streamsWithoutValuesComplete(Target target) {
        GpuOperator<double[], double[]> map = scale(target.operators(), 2);

        expectArrays(Flux.<double[]>empty().transform(map), List.of());
        expectArrays(Flux.just(new double[0]).repeat(999).transform(map), Collections.nCopies(1000, List.<Number>of()));
    }

    @OnEveryTarget
    void outputArraysAreTheSubscribers(Target target) {
        double[] input = {1, 2, 3};
        Flux<double[]> copies = Flux.just(input)
                .repeat(49)
                .transform(target.operators().batching(6, PATIENT).doubles().fusedMap(x -> x));

        List<double[]> out = results(copies.doOnNext(array -> array[0] += 10));

        assertThat(input).containsExactly(1, 2, 3);
        assertThat(out).hasSize(50).allSatisfy(array -> assertThat(array).containsExactly(11, 2, 3));
    }

    @Test
    void columnsMustBeAlike() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Columns.of(new int[2], new int[3]))
                .withMessageContaining("[2, 3]");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Columns.<Object>of(new int[2], new long[2]))
                .withMessageContaining("[int[], long[]]");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Columns.of("a", "b"))
                .withMessageContaining("String");
    }

    @OnEveryTarget
    void theWrongNumberOfColumnsFailsAfterEarlierResults(Target target) {
        Facade<double[]> doubles = Facade.doubles(target.operators().doubles());
        GpuOperator<Columns<double[]>, double[]> ofTwo =
                doubles.columnMaps().get(0).operator();
        double[] column = {3};

        StepVerifier.create(Flux.just(Columns.of(column, column), Columns.of(column, column, column))
                        .transform(ofTwo))
                .assertNext(array -> assertThat(array).containsExactly(-3))
                .verifyErrorMessage("The function takes 2 columns, but got 3");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Flux.<List<Number>>never()
                        .transform(doubles.packColumns(3))
                        .transform(ofTwo))
                .withMessageContaining("takes 2 columns, but 3 were packed");
    }

    private static <A> void maps(Facade<A> facade, List<Integer> lengths) {
        List<List<Number>> values = valuesOf(facade, lengths, 0);
        List<A> arrays = values.stream().map(facade::array).toList();

        expectArrays(
                Flux.fromIterable(arrays).transform(facade.map().operator()),
                values.stream().map(facade::mapped).toList());

        assertThat(arrays.stream().map(Pipelines::boxed).toList())
                .as("the input")
                .isEqualTo(values);
    }

    private static <A> void indexesAndFilters(Facade<A> facade, List<Integer> lengths) {
        List<List<Number>> values = valuesOf(facade, lengths, 0);

        expectArrays(
                Flux.fromIterable(values)
                        .map(facade::array)
                        .transform(facade.indexed().operator())
                        .transform(facade.filter().operator()),
                values.stream()
                        .map(array -> IntStream.range(0, array.size())
                                .mapToObj(i -> facade.indexed().apply(array.get(i), i))
                                .filter(facade.filter()::test)
                                .toList())
                        .toList());
    }

    private static <A> void mapsColumns(Facade<A> facade, int count) {
        Facade.Step<Columns<A>, A> step = facade.columnMaps().get(count - 2);
        List<Columns<A>> input = new ArrayList<>();
        List<List<Number>> expected = new ArrayList<>();
        List<List<Number>> allRows = new ArrayList<>();
        for (int length : LENGTHS) {
            List<List<Number>> columns = valuesOf(facade, Collections.nCopies(count, length), length);
            List<A> a = columns.stream().map(facade::array).toList();
            input.add(
                    switch (count) {
                        case 2 -> Columns.of(a.get(0), a.get(1));
                        case 3 -> Columns.of(a.get(0), a.get(1), a.get(2));
                        default -> Columns.of(a.get(0), a.get(1), a.get(2), a.get(3));
                    });
            List<List<Number>> rows = IntStream.range(0, length)
                    .mapToObj(i -> columns.stream().map(column -> column.get(i)).toList())
                    .toList();
            expected.add(rows.stream().map(row -> step.apply(row.toArray())).toList());
            allRows.addAll(rows);
        }
        List<Number> allResults = expected.stream().flatMap(List::stream).toList();
        Flux<Columns<A>> packed = Flux.fromIterable(allRows).transform(facade.packColumns(count));

        expectArrays(Flux.fromIterable(input).transform(step.operator()), expected);
        assertThat(results(packed.transform(step.operator()).flatMapIterable(Pipelines::boxed)))
                .isEqualTo(allResults);
        assertThat(results(packed.transform(hidden(step.operator())).flatMapIterable(Pipelines::boxed)))
                .isEqualTo(allResults);
    }

    private static List<List<Number>> valuesOf(Facade<?> facade, List<Integer> lengths, long seed) {
        return IntStream.range(0, lengths.size())
                .mapToObj(i -> facade.values(lengths.get(i), 1_000_003 * (seed + i)))
                .toList();
    }
}
