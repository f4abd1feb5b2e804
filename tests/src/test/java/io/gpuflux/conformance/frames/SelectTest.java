package io.gpuflux.conformance.frames;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.gpuflux.DoubleOperators;
import io.gpuflux.GpuOperators;
import io.gpuflux.IntOperators;
import io.gpuflux.Selection;
import io.gpuflux.scheduler.SchedulerStats;
import io.gpuflux.sparse.SparseMatrix;
import io.gpuflux.testing.OnEveryOpenClTarget;
import io.gpuflux.testing.OnEveryTarget;
import io.gpuflux.testing.Target;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Flux;
import reactor.test.StepVerifier;

/** What {@code select} and {@code filter} keep, and how little of the rest comes back. */
class SelectTest {
    private static final Duration PATIENT = Duration.ofDays(1);
    private static final int[] LENGTHS = {0, 1, 7, 8, 9, 255, 513, 2049, 8192, 8193, 20_001};

    @OnEveryTarget
    void anyShareOfAnyArraysInAnyBatches(Target target) {
        for (int seed = 0; seed < 24; seed++) {
            Random random = new Random(seed);
            double share = new double[] {0, 0.001, 0.05, 0.5, 0.99, 2}[seed % 6];
            List<double[]> arrays = random.ints(random.nextInt(1, 7), 0, LENGTHS.length)
                    .mapToObj(which -> random.doubles(LENGTHS[which]).toArray())
                    .toList();
            int batch = new int[] {100, 3000, 9000, 1 << 20}[seed / 6];
            verify(target.operators().batching(batch, PATIENT).doubles(), arrays, share);
        }
    }

    /** One array spans two chunks, one is empty and one is shorter than a group. */
    @Tag("oclgrind")
    @OnEveryOpenClTarget
    void packingStaysWithinItsBuffers(Target target) {
        Random random = new Random(1);
        List<double[]> arrays = IntStream.of(8200, 0, 13)
                .mapToObj(length -> random.doubles(length).toArray())
                .toList();
        for (double share : new double[] {0.01, 2}) {
            verify(target.operators().batching(1 << 20, PATIENT).doubles(), arrays, share);
        }
    }

    @OnEveryTarget
    void everyElementTypeKeepsItsBits(Target target) {
        GpuOperators gpu = target.operators();
        int[] odd = IntStream.range(0, 1500).map(i -> 2 * i + 1).toArray();
        float[] floats = new float[3000];
        floats[1] = -0f;
        floats[2999] = Float.NaN;
        long[] longs = new Random(1).longs(3000).toArray();
        int[] ints = new Random(1).ints(3000).toArray();

        assertThat(Flux.just(floats)
                        .transform(gpu.floats().select((x, i) -> i == 1 || x != x))
                        .blockLast())
                .isEqualTo(new Selection<>(new int[] {1, 2999}, new float[] {-0f, Float.NaN}));
        assertThat(Flux.just(longs)
                        .transform(gpu.longs().select((x, i) -> i % 2 == 1))
                        .blockLast())
                .isEqualTo(new Selection<>(
                        odd, Arrays.stream(odd).mapToLong(i -> longs[i]).toArray()));
        assertThat(Flux.just(ints).transform(gpu.ints().select((x, i) -> true)).blockLast())
                .isEqualTo(new Selection<>(IntStream.range(0, 3000).toArray(), ints));
    }

    @OnEveryTarget
    void afterAMatrixTheIndexesAreItsRows(Target target) {
        int[] rows = IntStream.range(0, 900).toArray();
        SparseMatrix ramp = SparseMatrix.coo(
                900, 1, rows, new int[900], Arrays.stream(rows).asDoubleStream().toArray());
        DoubleOperators gpu = target.operators().batching(1 << 20, PATIENT).doubles();
        Flux<Selection<double[]>> found = Flux.range(1, 11)
                .map(factor -> new double[] {factor})
                .transform(gpu.spmv(ramp))
                .transform(gpu.select((y, row) -> y > 2000 && row % 3 == 0));

        assertThat(GpuOperators.explain(found).segments()).hasSize(1);
        assertThat(found.collectList().block())
                .isEqualTo(IntStream.rangeClosed(1, 11)
                        .mapToObj(factor -> selection(
                                Arrays.stream(rows)
                                        .mapToDouble(row -> row * factor)
                                        .toArray(),
                                row -> row * factor > 2000 && row % 3 == 0))
                        .toList());
    }

    @OnEveryOpenClTarget
    void whatComesBackIsProportionalToWhatIsKept(Target target) {
        DoubleOperators gpu = target.operators().batching(1 << 16, PATIENT).doubles();
        for (double share : new double[] {0, 0.01, 0.1}) {
            double[] array = new Random(1).doubles(1 << 16).toArray();
            long kept = Arrays.stream(array).filter(x -> x < share).count();

            assertThat(bytesBack(target, Flux.just(array).transform(gpu.filter(x -> x < share))))
                    .isBetween(8 * kept, 8 * kept + 256);
            assertThat(bytesBack(target, Flux.just(array).transform(gpu.select((x, i) -> x < share))))
                    .isBetween(8 * kept, 10 * kept + 256);
        }
    }

    @OnEveryTarget
    void aFailingArrayComesAfterTheEarlierSelections(Target target) {
        IntOperators gpu = target.operators().batching(1 << 20, PATIENT).ints();
        int[] fine = new int[2000];
        Arrays.fill(fine, 1);
        fine[1999] = -1;

        StepVerifier.create(Flux.just(fine, new int[2000], fine).transform(gpu.select((x, i) -> 1 / x < 0)))
                .expectNext(new Selection<>(new int[] {1999}, new int[] {-1}))
                .verifyError(ArithmeticException.class);
    }

    @Test
    void indexesAreThoseOfTheArrayThatItIsGiven() {
        DoubleOperators gpu = Target.JVM.operators().doubles();

        assertThat(Flux.just(new double[] {-1, 5, -1, 7})
                        .transform(gpu.filter(x -> x > 0))
                        .transform(gpu.select((x, i) -> x > 6))
                        .blockLast())
                .hasToString("Selection[[1], [7.0]]");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Flux.just(1.0).transform(gpu.pack(x -> x)).transform(gpu.select((x, i) -> x > 0)))
                .withMessageContaining("pack(extractor, length)");
    }

    private static void verify(DoubleOperators gpu, List<double[]> arrays, double share) {
        List<Selection<double[]>> expected = arrays.stream()
                .map(array -> selection(array, i -> array[i] < share))
                .toList();
        Flux<double[]> source = Flux.fromIterable(arrays);

        assertThat(source.transform(gpu.select((x, i) -> x < share))
                        .collectList()
                        .block())
                .isEqualTo(expected);
        assertThat(source.transform(gpu.filter(x -> x < share)).collectList().block())
                .containsExactlyElementsOf(
                        expected.stream().map(Selection::values).toList());
    }

    private static Selection<double[]> selection(double[] array, IntPredicate keepsIndex) {
        int[] indexes = IntStream.range(0, array.length).filter(keepsIndex).toArray();
        return new Selection<>(
                indexes, Arrays.stream(indexes).mapToDouble(i -> array[i]).toArray());
    }

    private static long bytesBack(Target target, Flux<?> flux) {
        SchedulerStats before = target.scheduler().stats();
        flux.blockLast();
        return target.scheduler().stats().bytesFromDevice() - before.bytesFromDevice();
    }
}
