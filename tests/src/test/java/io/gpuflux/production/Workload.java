package io.gpuflux.production;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuflux.DoubleOperators;
import io.gpuflux.GpuOperator;
import io.gpuflux.GpuOperators;
import io.gpuflux.histogram.Bins;
import io.gpuflux.histogram.Window;
import io.gpuflux.sparse.SparseMatrix;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Two seeded streams, and Java's answers to them. Their values are whole, so every order of sums gives the same bits. */
final class Workload {
    static final int LENGTH = 512;

    private static final int BATCH = 2 * LENGTH;
    private static final int BINS = 16;

    /** Not a multiple of a vector's length, so that windows end within batches as well as between them. */
    private static final int WINDOW = 8300;

    private static final SparseMatrix NEIGHBOURS = neighbours(LENGTH);

    private final GpuOperators operators;
    private final List<double[]> arrays;
    private final List<double[]> vectors;

    Workload(GpuOperators operators, long seed) {
        this.operators = operators.batching(BATCH, Duration.ofHours(1));
        Random random = new Random(seed);
        arrays = IntStream.of(3, 0, 700, 700, 9 * BATCH + 1, 1, BATCH)
                .mapToObj(length -> values(random, length))
                .toList();
        vectors = Stream.generate(() -> values(random, LENGTH)).limit(20).toList();
    }

    static GpuOperator<double[], double[]> map(GpuOperators operators) {
        return operators.doubles().fusedMap(x -> 2 * x + 1);
    }

    static double[] mapped(double[] array) {
        return Arrays.stream(array).map(x -> 2 * x + 1).toArray();
    }

    static double[] values(Random random, int length) {
        return random.ints(length, 0, BINS / 2).asDoubleStream().toArray();
    }

    /** Returns the matrix that adds each value to the next, and the last to the first. */
    static SparseMatrix neighbours(int size) {
        double[] ones = new double[2 * size];
        Arrays.fill(ones, 1);
        return SparseMatrix.coo(
                size,
                size,
                IntStream.range(0, 2 * size).map(entry -> entry / 2).toArray(),
                IntStream.range(0, 2 * size)
                        .map(entry -> (entry + 1) / 2 % size)
                        .toArray(),
                ones);
    }

    /** Returns the counts, in windows, of the sums of neighbours. */
    static Flux<long[]> windows(GpuOperators operators, SparseMatrix matrix, Flux<double[]> vectors) {
        DoubleOperators gpu = operators.doubles();
        return vectors.transform(gpu.spmv(matrix))
                .transform(gpu.histogram(Bins.even(0, BINS, BINS), Window.count(WINDOW)))
                .map(window -> window.value().counts());
    }

    Flux<double[]> maps() {
        return Flux.fromIterable(arrays).transform(map(operators));
    }

    Flux<long[]> windows() {
        return windows(operators, NEIGHBOURS, Flux.fromIterable(vectors));
    }

    void warmUp() {
        Mono.when(GpuOperators.warmUp(maps()), GpuOperators.warmUp(windows()))
                .retry(1)
                .block(Await.PATIENCE);
    }

    /** Runs both streams at once, and fails unless each gives exactly Java's results, in order. */
    Mono<Void> verified() {
        return Mono.when(
                maps().collectList()
                        .doOnNext(results -> assertThat(results.toArray())
                                .isEqualTo(arrays.stream().map(Workload::mapped).toArray())),
                windows()
                        .collectList()
                        .doOnNext(results -> assertThat(results.toArray())
                                .isEqualTo(countedInJava().toArray())));
    }

    void verify() {
        verified().block(Await.PATIENCE);
    }

    private List<long[]> countedInJava() {
        List<long[]> windows = new ArrayList<>();
        for (int sample = 0; sample < vectors.size() * LENGTH; sample++) {
            if (sample % WINDOW == 0) {
                windows.add(new long[BINS]);
            }
            double[] vector = vectors.get(sample / LENGTH);
            windows.get(sample / WINDOW)[(int) (vector[sample % LENGTH] + vector[(sample + 1) % LENGTH])]++;
        }
        return windows;
    }
}
