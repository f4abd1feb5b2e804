package io.gpuflux.conformance;

import static io.gpuflux.conformance.Pipelines.PATIENT;
import static io.gpuflux.conformance.Pipelines.batches;
import static io.gpuflux.conformance.Pipelines.expectArrays;
import static io.gpuflux.conformance.Pipelines.scale;
import static org.assertj.core.api.Assertions.assertThat;

import io.gpuflux.DoubleOperators;
import io.gpuflux.Explanation;
import io.gpuflux.GpuOperator;
import io.gpuflux.GpuOperators;
import io.gpuflux.histogram.Bins;
import io.gpuflux.histogram.Window;
import io.gpuflux.scheduler.Backend;
import io.gpuflux.scheduler.GpuScheduler;
import io.gpuflux.scheduler.SchedulerStats;
import io.gpuflux.scheduler.Tuning;
import io.gpuflux.sparse.SparseMatrix;
import io.gpuflux.testing.Logged;
import io.gpuflux.testing.OnEveryTarget;
import io.gpuflux.testing.Target;
import java.time.Duration;
import java.util.AbstractList;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.reactivestreams.Publisher;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.test.StepVerifier;

/** What explain says, and what warmUp builds. */
class ExplainTest {
    private static final Flux<double[]> UNTOUCHABLE = Flux.defer(() -> Flux.error(new AssertionError("subscribed")));

    @OnEveryTarget
    void describesAChainWithoutBuildingOrRunningIt(Target target) {
        try (GpuScheduler scheduler = target.builder().build()) {
            GpuOperators gpu = GpuOperators.on(scheduler).tuning(target.tuning());
            AtomicBoolean subscribed = new AtomicBoolean();
            Flux<?> flux = Flux.just(1.0)
                    .doOnSubscribe(subscription -> subscribed.set(true))
                    .transform(gpu.doubles().pack(x -> x))
                    .transform(scale(gpu, 2.5))
                    .transform(gpu.doubles().filter(x -> x < 9))
                    .take(1);

            Explanation explanation = GpuOperators.explain(flux);

            assertThat(explanation.segments()).hasSize(1);
            Explanation.Segment segment = explanation.segments().get(0);
            assertThat(segment.operators()).containsExactly("pack", "fusedMap", "filter");
            assertThat(segment.expression()).isEqualTo("x = (x * 2.5) - 0.5\nkeep if x < 9.0\n");
            assertThat(segment.boundary()).isEmpty();
            assertThat(segment.kernels())
                    .extracting(Explanation.Kernel::device)
                    .containsExactlyInAnyOrderElementsOf(scheduler.devices());
            assertThat(explanation.summary())
                    .contains(
                            "pack -> fusedMap -> filter",
                            "keep if x < 9.0",
                            target.isOpenCl() ? scheduler.devices().get(0).name() : "on the JVM")
                    .doesNotContain("FP_CONTRACT");
            for (Explanation.Kernel kernel : segment.kernels()) {
                assertThat(kernel.tuning().shape()).isEqualTo(target.tuning().shape());
                assertThat(kernel.tuning().groupSize()).isPresent();
                assertThat(kernel.launches())
                        .containsExactly(
                                "map, " + kernel.tuning().vectorWidth().orElseThrow() + " at a time",
                                "then pack the values that are kept, unless the batch is small");
                assertThat(explanation.toString())
                        .contains(kernel.source().indent(6))
                        .contains("FP_CONTRACT OFF");
            }
            assertThat(subscribed).isFalse();
            SchedulerStats stats = scheduler.stats();
            assertThat(List.of(
                            stats.kernelCompilations(),
                            stats.kernelLaunches(),
                            stats.jvmBatches(),
                            stats.bytesAllocated()))
                    .containsOnly(0L);
        }
    }

    @Test
    void saysWhenThereIsNothingToRun() {
        assertThat(GpuOperators.explain(Flux.just(1)).segments()).isEmpty();
        assertThat(GpuOperators.explain(Mono.just(1)).toString()).contains("No gpuflux operator");
        assertThat(GpuOperators.explain(UNTOUCHABLE.transform(
                                Target.JVM.operators().doubles().unpack()))
                        .summary())
                .isEqualTo("unpack\n  on the host\n");
    }

    @Test
    void givesTheReasonForEachBoundary() {
        GpuOperators operators = Target.JVM.operators();
        DoubleOperators gpu = operators.doubles();
        Flux<double[]> mapped = UNTOUCHABLE.transform(scale(operators, 2));
        Flux<double[]> filtered = UNTOUCHABLE.transform(gpu.filter(x -> x > 0)).transform(scale(operators, 2));
        SparseMatrix wide = SparseMatrix.coo(1, 2, new int[] {0}, new int[] {0}, new double[] {1});

        expectBoundary(
                mapped.map(array -> array).transform(scale(operators, 2)), "another operator stands between them: map");
        expectBoundary(mapped.transform(scale(operators.batching(9, PATIENT), 2)), "different batching");
        expectBoundary(
                mapped.transform(scale(operators.tuning(Tuning.defaults().withGroupSize(2)), 2)), "different tunings");
        expectBoundary(filtered.transform(gpu.fusedMapIndexed((x, i) -> i)), "a filter before fusedMapIndexed");
        expectBoundary(filtered.transform(gpu.spmv(wide)), "a filter before spmv");
        expectBoundary(
                filtered.transform(gpu.histogram(Bins.exponential(), Window.count(5))), "a filter before histogram");
        expectBoundary(mapped.transform(gpu.unpack()).transform(gpu.pack(x -> x)), "made on the host");
        expectBoundary(mapped.transform(gpu.pack(array -> array[0])), "pack reads its input on the host");
        expectBoundary(mapped.transform(gpu.spmv(wide)).transform(gpu.spmv(wide)), "sizes do not match");
        try (GpuScheduler other = Target.JVM.builder().build()) {
            expectBoundary(mapped.transform(scale(GpuOperators.on(other), 2)), "different schedulers");
        }
        assertThat(GpuOperators.explain(filtered.transform(gpu.histogram(Bins.exponential(), Window.time(PATIENT))))
                        .segments())
                .hasSize(1);
    }

    @Test
    void equalSettingsFuseWhereverTheyWereMade() {
        Supplier<GpuOperators> alike = () -> Target.JVM
                .operators()
                .batching(9, Duration.ofSeconds(1))
                .tuning(Tuning.defaults().withGroupSize(2));

        assertThat(GpuOperators.explain(
                                UNTOUCHABLE.transform(scale(alike.get(), 2)).transform(scale(alike.get(), 3)))
                        .segments())
                .hasSize(1);
    }

    @Test
    void aChainTooLargeForOneKernelIsSplit() {
        DoubleOperators gpu = Target.JVM.operators().doubles();
        double[] table = {1};
        GpuOperator<double[], double[]> lookUp = gpu.fusedMap(x -> x + table[(int) x & 0]);
        GpuOperator<double[], double[]> series = gpu.fusedMap(x -> {
            double sum = x;
            for (int i = 0; i < 1500; i++) {
                sum = sum * x + x;
            }
            return sum;
        });

        expectBoundary(repeated(lookUp, 97), "at most 96 captured arrays");
        expectBoundary(repeated(series, 7), "at most 20000 operations");
    }

    @OnEveryTarget
    void warmUpBuildsWhatLaterStreamsNeed(Target target) {
        try (GpuScheduler scheduler = target.builder().build()) {
            GpuOperators gpu = GpuOperators.on(scheduler).tuning(target.tuning());
            Mono<Void> warmUp = GpuOperators.warmUp(UNTOUCHABLE
                    .transform(scale(gpu, 0))
                    .hide()
                    .transform(gpu.doubles().unpack()));
            assertThat(scheduler.stats().kernelCompilations()).isZero();

            StepVerifier.create(warmUp).verifyComplete();

            long built = scheduler.stats().kernelCompilations();
            assertThat(built).isEqualTo(scheduler.devices().size());
            assertThat(batches(scheduler)).isZero();
            expectArrays(Flux.just(new double[] {1}).transform(scale(gpu, 2)), List.of(List.of(1.5)));
            assertThat(scheduler.stats().kernelCompilations()).isEqualTo(built);
            assertThat(scheduler.stats().kernelLaunches()).isEqualTo(target.isOpenCl() ? 1 : 0);

            scheduler.dispose();
            StepVerifier.create(warmUp).verifyError(RejectedExecutionException.class);
        }
    }

    @OnEveryTarget
    void warmUpBuildsEveryBranch(Target target) {
        try (GpuScheduler scheduler = target.builder().build()) {
            DoubleOperators gpu =
                    GpuOperators.on(scheduler).tuning(target.tuning()).doubles();
            Flux<double[]> source = Flux.just(new double[] {3});
            Flux<Double> sums = Flux.zip(
                    source.transform(gpu.fusedMap(x -> x * x)),
                    source.transform(gpu.fusedMap(x -> -x)),
                    (a, b) -> a[0] + b[0]);

            GpuOperators.warmUp(sums).block();

            assertThat(scheduler.stats().kernelCompilations())
                    .isEqualTo(2L * scheduler.devices().size());
            assertThat(sums.blockLast()).isEqualTo(6);
            assertThat(scheduler.stats().kernelCompilations())
                    .isEqualTo(2L * scheduler.devices().size());
        }
    }

    @Test
    void operatorsAreFoundBehindThoseThatJoinOrShareStreams() {
        try (GpuScheduler scheduler =
                GpuScheduler.builder().backend(Backend.JVM).build()) {
            DoubleOperators gpu = GpuOperators.on(scheduler).doubles();
            Flux<double[]> a = UNTOUCHABLE.transform(gpu.fusedMap(x -> -x));
            Flux<double[]> b = UNTOUCHABLE.transform(gpu.filter(x -> x > 0));
            Flux<double[]> shared = a.publish().refCount();

            assertThat(List.<Publisher<?>>of(
                            a.zipWith(b),
                            Flux.zip(List.of(a, b), both -> both),
                            Flux.merge(a, b).share(),
                            Flux.merge(List.of(a, b)),
                            Flux.mergeSequential(a, b),
                            Flux.concat(a, b).replay(),
                            Flux.combineLatest(a, b, (x, y) -> x),
                            Flux.firstWithSignal(a, b),
                            a.withLatestFrom(b, (x, y) -> x),
                            a.switchIfEmpty(b).publish(same -> same),
                            a.then().then(b.last()),
                            Mono.when(a, b),
                            Mono.when(a.next().share(), b),
                            Flux.merge(shared, shared, b.cache())))
                    .allSatisfy(flux -> assertThat(GpuOperators.explain(flux).segments())
                            .flatMap(Explanation.Segment::operators)
                            .containsExactly("fusedMap", "filter"));
        }
    }

    @Test
    void aSourcesCollectionIsNoObstacle() {
        List<double[]> lazy = new AbstractList<>() {
            @Override
            public double[] get(int index) {
                throw new IllegalStateException("Not loaded yet");
            }

            @Override
            public int size() {
                return 1;
            }
        };
        List<double[]> growing = new ArrayList<>(List.of(new double[0]));
        List<double[]> outdated = growing.subList(0, 1);
        growing.add(new double[0]);

        try (GpuScheduler scheduler =
                GpuScheduler.builder().backend(Backend.JVM).build()) {
            for (List<double[]> list :
                    List.of(lazy, Collections.unmodifiableList(lazy), lazy.subList(0, 1), outdated)) {
                Flux<double[]> pipeline = Flux.fromIterable(list).transform(scale(GpuOperators.on(scheduler), 2));

                assertThat(GpuOperators.explain(pipeline).segments()).hasSize(1);
            }
        }
    }

    @Test
    void warmUpWarnsWhenItFindsNoOperator() {
        try (GpuScheduler scheduler =
                GpuScheduler.builder().backend(Backend.JVM).build()) {
            GpuOperator<double[], double[]> operator = scale(GpuOperators.on(scheduler), 2);

            assertThat(Logged.warnings(
                            GpuOperators.class,
                            () -> GpuOperators.warmUp(UNTOUCHABLE.publish(operator))
                                    .block()))
                    .singleElement()
                    .asString()
                    .contains("found no gpuflux operator", "publish(function)");
            assertThat(Logged.warnings(
                            GpuOperators.class,
                            () -> GpuOperators.warmUp(Flux.<double[]>never().transform(operator))
                                    .block()))
                    .isEmpty();
        }
    }

    private static Flux<double[]> repeated(GpuOperator<double[], double[]> operator, int times) {
        Flux<double[]> flux = UNTOUCHABLE;
        for (int i = 0; i < times; i++) {
            flux = flux.transform(operator);
        }
        return flux;
    }

    private static void expectBoundary(Flux<?> flux, String reason) {
        Explanation explanation = GpuOperators.explain(flux);

        assertThat(explanation.segments()).as(reason).hasSize(2);
        assertThat(explanation.segments().get(0).boundary()).isEmpty();
        assertThat(explanation.segments().get(1).boundary().orElseThrow()).contains(reason);
        assertThat(explanation.summary()).contains("Not fused: ", reason);
    }
}
