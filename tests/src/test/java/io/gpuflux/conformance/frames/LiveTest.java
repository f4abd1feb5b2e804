package io.gpuflux.conformance.frames;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gpuflux.DoubleOperators;
import io.gpuflux.GpuOperator;
import io.gpuflux.GpuOperators;
import io.gpuflux.ItemOperators;
import io.gpuflux.Live;
import io.gpuflux.UnsupportedLambdaException;
import io.gpuflux.function.DoubleMap;
import io.gpuflux.histogram.Bins;
import io.gpuflux.histogram.Window;
import io.gpuflux.scheduler.GpuScheduler;
import io.gpuflux.sparse.SparseMatrix;
import io.gpuflux.testing.Invariants;
import io.gpuflux.testing.Target;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import reactor.core.publisher.Flux;
import reactor.test.StepVerifier;

/** Values that change between two elements, and lose nothing. */
@ExtendWith(Invariants.class)
class LiveTest {
    private static final Duration PATIENT = Duration.ofDays(1);

    record Settings(double gain, double[] offsets) {}

    record Reading(double[] values) {}

    record Total(double sum) {}

    @OnJvmAndGpuShape
    void aSetHoldsFromTheNextElementAndTheScanGoesOn(Target target) {
        DoubleOperators gpu = doubles(target);
        Live<Settings> settings = Live.of(new Settings(1, new double[] {0, 0}));
        Live<Integer> weight = Live.of(1);

        StepVerifier.create(ones(5, 2, t -> {
                            if (t == 2) {
                                settings.set(new Settings(10, new double[] {0, 1}));
                            } else if (t == 4) {
                                weight.set(-1);
                            }
                        })
                        .transform(gpu.fusedMapIndexed((x, i) ->
                                x * settings.get().gain() + settings.get().offsets()[i]))
                        .transform(
                                gpu.fusedScan(new Total(0), (s, x) -> new Total(s.sum + weight.get() * x), Total::sum))
                        .map(Arrays::toString))
                .expectNext("[1.0, 1.0]", "[2.0, 2.0]", "[12.0, 13.0]", "[22.0, 24.0]", "[12.0, 13.0]")
                .verifyComplete();
    }

    @Test
    void newNumbersCompileNothing() {
        Target target = Target.CPU_SHAPE;
        GpuScheduler scheduler = target.scheduler();
        Live<double[]> table = Live.of(new double[] {1});
        Live<SparseMatrix> matrix = Live.of(diagonal(2, 2, 1));
        DoubleOperators gpu = doubles(target);
        Flux<Double> firsts = ones(20, 2, t -> {
                    table.set(
                            IntStream.rangeClosed(0, t / 2).mapToDouble(i -> t).toArray());
                    matrix.set(diagonal(2, 2, t % 3));
                })
                .transform(gpu.fusedMap(x -> x * table.get()[0]))
                .transform(gpu.spmv(matrix))
                .map(frame -> frame[0]);
        firsts.take(1, true).blockLast();
        long batches = scheduler.stats().deviceBatches();
        long builds = scheduler.stats().kernelCompilations();

        assertThat(firsts.collectList().block())
                .isEqualTo(
                        IntStream.range(0, 20).mapToObj(t -> 1.0 * t * (t % 3)).toList());
        assertThat(scheduler.stats().kernelCompilations()).isEqualTo(builds);
        assertThat(scheduler.stats().deviceBatches() - batches).isGreaterThanOrEqualTo(20);
    }

    @OnJvmAndGpuShape
    void aValueThatChangesTheCodeOrTheMatrixsSizeKeepsTheWindow(Target target) {
        DoubleOperators gpu = doubles(target);
        Live<Integer> doublings = Live.of(1);
        Live<SparseMatrix> matrix = Live.of(diagonal(2, 4, 1));

        StepVerifier.create(ones(4, 4, t -> {
                            doublings.set(t < 1 ? 1 : 2);
                            matrix.set(diagonal(t < 2 ? 2 : 3, 4, 1));
                        })
                        .transform(gpu.spmv(matrix))
                        .transform(gpu.fusedMap(x -> {
                            for (int i = 0; i < doublings.get(); i++) {
                                x *= 2;
                            }
                            return x;
                        }))
                        .transform(gpu.histogram(Bins.even(0, 8, 8), Window.count(5)))
                        .map(window -> window.value().sum()))
                .expectNext(2.0 * 2 + 3 * 4, 5.0 * 4)
                .verifyComplete();
    }

    @OnJvmAndGpuShape
    void theExceptionIsThatOfTheElementsOwnValue(Target target) {
        Live<Integer> index = Live.of(0);
        double[] table = {5};

        StepVerifier.create(ones(6, 1, t -> index.set(t == 3 ? 7 : 0))
                        .transform(doubles(target).fusedMap(x -> table[index.get()])))
                .expectNextCount(3)
                .verifyErrorMessage("Index 7 out of bounds for length 1");
    }

    /** The batch runs only at the end, by when the limit has been raised and then lowered. */
    @OnJvmAndGpuShape
    void aThrowIsMadeWithTheElementsOwnValue(Target target) {
        Live<Double> limit = Live.of(9.0);
        DoubleMap checked = x -> {
            if (x > limit.get()) {
                throw new IllegalStateException(x + " is over " + limit.get());
            }
            return x;
        };
        GpuOperators gpu = target.operators().batching(1 << 16, PATIENT);
        for (double later : new double[] {9, 0.25}) {
            Flux<double[]> frames = ones(3, 1, t -> limit.set(t < 2 ? 9 : 0.5)).doOnComplete(() -> limit.set(later));

            StepVerifier.create(frames.transform(gpu.doubles().fusedMap(checked)))
                    .expectNextCount(2)
                    .verifyErrorMessage("1.0 is over 0.5");
            StepVerifier.create(frames.map(Reading::new)
                            .transform(
                                    gpu.items(Reading.class).filter(reading -> checked.apply(reading.values[0]) > 0)))
                    .expectNextCount(2)
                    .verifyErrorMessage("1.0 is over 0.5");
            assertThat(limit.get()).isEqualTo(later);
        }
    }

    /** Both lambdas read one table of each batch, and the tables after it must still get their own new values. */
    @OnJvmAndGpuShape
    void lambdasOverItemsReadLiveValuesToo(Target target) {
        ItemOperators<Reading> items = target.operators().items(Reading.class);
        Live<Integer> index = Live.of(0);
        Live<double[]> gains = Live.of(new double[] {1, 1});

        StepVerifier.create(Flux.range(0, 6)
                        .doOnNext(t -> index.set(t / 3))
                        .doOnNext(t -> gains.set(new double[] {t, 10 * t}))
                        .map(t -> new Reading(new double[] {t % 2, 1 - t % 2}))
                        .transform(items.filter(reading -> reading.values[index.get()] > 0))
                        .transform(items.fusedMap(
                                reading -> reading.values[index.get()] * gains.get()[index.get()],
                                (reading, result) -> result)))
                .expectNext(1.0, 40.0)
                .verifyComplete();
    }

    @Test
    void aMatrixThatNoLongerFitsFailsAfterTheEarlierResults() {
        DoubleOperators gpu = doubles(Target.JVM);
        Live<SparseMatrix> matrix = Live.of(diagonal(2, 2, 1));
        Flux<double[]> products =
                ones(3, 2, t -> matrix.set(diagonal(t < 2 ? 2 : 3, 2, 1))).transform(gpu.spmv(matrix));
        Flux<double[]> multipliedAgain = products.transform(gpu.spmv(diagonal(2, 2, 1)));
        Flux<double[]> scanned =
                products.transform(gpu.fusedScan(new Total(0), (s, x) -> new Total(s.sum + x), Total::sum));

        for (Flux<double[]> after : List.of(multipliedAgain, scanned)) {
            StepVerifier.create(after)
                    .expectNextCount(2)
                    .verifyErrorSatisfies(error -> assertThat(error)
                            .isInstanceOf(IllegalArgumentException.class)
                            .hasMessageContainingAll("length 2", "length 3"));
        }
    }

    @Test
    void aValueThatCannotBeTranslatedEndsTheStream() {
        Live<DoubleMap> function = Live.of(x -> x + 1);

        StepVerifier.create(ones(3, 1, t -> function.set(t < 2 ? x -> x + t : x -> Math.random()))
                        .transform(
                                doubles(Target.JVM).fusedMap(x -> function.get().apply(x)))
                        .map(frame -> frame[0]))
                .expectNext(1.0, 2.0)
                .verifyError(UnsupportedLambdaException.class);
    }

    @Test
    void otherArraysStayAsTheyWereWhenTheOperatorWasMade() {
        double[] fixed = {1};
        Live<Double> live = Live.of(10.0);
        GpuOperator<double[], double[]> map = doubles(Target.JVM).fusedMap(x -> fixed[0] + live.get());
        fixed[0] = 2;
        live.set(20.0);

        assertThat(ones(1, 1, t -> {}).transform(map).blockLast()).containsExactly(21);
    }

    @Test
    void anElementSeesOneValueWhileAnotherThreadSets() {
        DoubleOperators gpu = Target.JVM.operators().doubles();
        Live<Double> live = Live.of(0.0);
        AtomicBoolean over = new AtomicBoolean();
        CompletableFuture<Void> setter = CompletableFuture.runAsync(() -> {
            for (double value = 1; !over.get(); value++) {
                live.set(value);
                Thread.yield();
            }
        });
        try {
            List<Integer> items = IntStream.range(0, 20_000).boxed().toList();

            List<Double> results = Flux.fromIterable(items)
                    .transform(gpu.pack(item -> item))
                    .transform(gpu.fusedMap(x -> x + live.get()))
                    .transform(gpu.fusedMap(x -> x - live.get()))
                    .transform(gpu.unpack())
                    .collectList()
                    .block();

            assertThat(results)
                    .isEqualTo(items.stream().map(Integer::doubleValue).toList());
        } finally {
            over.set(true);
            setter.join();
        }
    }

    @Test
    void aSlowSubscriberHoldsFewVersions() {
        Live<Double> live = Live.of(0.0);
        AtomicInteger taken = new AtomicInteger();

        StepVerifier.create(
                        ones(100_000, 1, t -> live.set((double) taken.incrementAndGet()))
                                .transform(doubles(Target.JVM).fusedMap(x -> live.get())),
                        0)
                .thenAwait(Duration.ofMillis(50))
                .thenCancel()
                .verify();

        assertThat(taken.get()).isBetween(1, 200);
    }

    @Test
    void refusalsPointToWhatWorks() {
        DoubleOperators gpu = doubles(Target.JVM);
        double[] last = {0};
        AtomicReference<Double> limit = new AtomicReference<>(1.0);
        Live<Double> live = Live.of(1.0);

        assertThatThrownBy(() -> gpu.fusedMap(x -> last[0] = x))
                .hasMessageContaining("fusedScan")
                .hasMessageNotContaining("doOnNext");
        assertThatThrownBy(() -> gpu.filter(x -> x > limit.get()))
                .hasMessageContaining("Live")
                .hasMessageNotContaining("doOnNext");
        assertThatThrownBy(() -> gpu.fusedMap(x -> {
                    live.set(x);
                    return x;
                }))
                .isInstanceOf(UnsupportedLambdaException.class)
                .hasMessageContaining("Live.set");
    }

    private static DoubleOperators doubles(Target target) {
        return target.operators().batching(1 << 16, PATIENT).doubles();
    }

    /** Emits frames of ones, and runs an action just before each. */
    private static Flux<double[]> ones(int frames, int length, IntConsumer before) {
        return Flux.range(0, frames).map(t -> {
            before.accept(t);
            return IntStream.range(0, length).mapToDouble(i -> 1).toArray();
        });
    }

    private static SparseMatrix diagonal(int rows, int columns, double value) {
        int[] indexes = IntStream.range(0, rows).toArray();
        return SparseMatrix.coo(
                rows,
                columns,
                indexes,
                Arrays.stream(indexes).map(row -> row % columns).toArray(),
                Arrays.stream(indexes).mapToDouble(row -> value).toArray());
    }
}
