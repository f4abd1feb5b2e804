package io.gpuflux.conformance.spmv;

import static io.gpuflux.conformance.spmv.Runs.all;
import static io.gpuflux.conformance.spmv.Runs.assertSameBits;
import static io.gpuflux.conformance.spmv.Runs.byRows;
import static io.gpuflux.conformance.spmv.Runs.inBatches;
import static io.gpuflux.conformance.spmv.Runs.run;
import static org.assertj.core.api.Assertions.assertThat;

import io.gpuflux.DoubleOperators;
import io.gpuflux.GpuOperators;
import io.gpuflux.conformance.spmv.Runs.Run;
import io.gpuflux.histogram.Bins;
import io.gpuflux.histogram.Histogram;
import io.gpuflux.scheduler.GpuScheduler;
import io.gpuflux.scheduler.SchedulerStats;
import io.gpuflux.scheduler.Tuning;
import io.gpuflux.scheduler.internal.device.opencl.OpenCl;
import io.gpuflux.scheduler.internal.device.runtime.DeviceProperty;
import io.gpuflux.scheduler.internal.device.runtime.Driver;
import io.gpuflux.scheduler.internal.setup.SchedulerBuilder;
import io.gpuflux.testing.Invariants;
import io.gpuflux.testing.OnEveryOpenClTarget;
import io.gpuflux.testing.Target;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.extension.ExtendWith;
import reactor.core.publisher.Flux;
import reactor.test.StepVerifier;

/** What a matrix costs on a device, and what happens where memory is short. */
@ExtendWith(Invariants.class)
class MemoryTest {
    private static final Tuning TUNING = byRows(Target.CPU_SHAPE);

    private final Random random = new Random(1);
    private final List<String> calls = new CopyOnWriteArrayList<>();
    private final List<String> kernels = new CopyOnWriteArrayList<>();

    @OnEveryOpenClTarget
    void aMatrixIsUploadedOnceForAllSubscribersAndBatchesAllocateNothing(Target target) {
        Triplets shape = Triplets.of(400, 160, row -> 60, random);
        List<double[]> vectors = shape.vectors(8, random);
        try (GpuScheduler scheduler = watched(target, Long.MAX_VALUE).build()) {
            Flux<double[]> products = Flux.defer(() -> products(scheduler, shape, vectors));
            Run<double[]> together = run(scheduler, Flux.merge(products, products, products));
            assertThat(together.spent(SchedulerStats::bytesToDevice) - 3 * 8 * 160 * Double.BYTES)
                    .isBetween(bytes(shape), bytes(shape) + 4096);

            calls.clear();
            Run<double[]> later = run(scheduler, products.repeat(19));
            assertSameBits("the last batch", later.results().subList(152, 160), shape.times(vectors));
            assertThat(later.spent(SchedulerStats::bytesToDevice)).isEqualTo(20 * 8 * 160 * Double.BYTES);
            assertThat(calls)
                    .doesNotContain("allocateHost", "createBuffer", "createSharedBuffer", "createPinnedBuffer");
            assertThat(calls)
                    .as("one wait for each batch")
                    .filteredOn(List.of("finish", "read")::contains)
                    .hasSize(20);
        }
    }

    @OnEveryOpenClTarget
    void aMatrixMakesWayForAnother(Target target) {
        List<Triplets> shapes =
                List.of(Triplets.of(900, 300, row -> 100, random), Triplets.of(900, 300, row -> 100, random));
        long limit = bytes(shapes.get(0)) * 3 / 2;
        try (GpuScheduler scheduler = target.builder().memoryLimit(limit).build()) {
            for (int turn = 0; turn < 4; turn++) {
                Triplets shape = shapes.get(turn % 2);
                List<double[]> vectors = shape.vectors(3, random);
                Run<double[]> run = run(scheduler, products(scheduler, shape, vectors));

                assertSameBits("turn " + turn, run.results(), shape.times(vectors));
                assertThat(run.spent(SchedulerStats::bytesToDevice)).isGreaterThan(bytes(shape) / 2);
                assertThat(run.after().bytesAllocated()).isLessThanOrEqualTo(limit);
            }
        }
    }

    @OnEveryOpenClTarget
    void aMatrixThatNobodyHoldsIsFreed(Target target) {
        try (GpuScheduler scheduler = target.builder().build()) {
            long bytes = multiplyOnce(scheduler, 2000);
            assertThat(scheduler.stats().bytesAllocated()).isGreaterThan(bytes);
            for (int i = 0; i < 20 && scheduler.stats().bytesAllocated() > bytes / 2; i++) {
                System.gc();
                multiplyOnce(scheduler, 1);
            }
            assertThat(scheduler.stats().bytesAllocated()).isLessThan(bytes / 2);
        }
    }

    @OnEveryOpenClTarget
    void aSmallLimitShrinksBatchesDownToTheOneVectorForm(Target target) {
        int size = 16_384;
        Triplets shape = Triplets.of(size, size, row -> 1, random);
        List<double[]> vectors = shape.vectors(32, random);
        for (int room : new int[] {100, 5}) {
            long limit = bytes(shape) + (long) room * size * Double.BYTES;
            kernels.clear();
            try (GpuScheduler scheduler =
                    watched(target, Long.MAX_VALUE).memoryLimit(limit).build()) {
                Run<double[]> run = run(scheduler, products(scheduler, shape, vectors));

                assertSameBits("room for " + room, run.results(), shape.times(vectors));
                assertThat(run.spent(SchedulerStats::deviceBatches)).isGreaterThan(1);
                assertThat(run.after().bytesAllocated()).isLessThanOrEqualTo(limit);
                assertThat(kernels).isNotEmpty().allMatch(name -> name.contains(room == 5 ? "_x1_" : "_x8_"));
            }
        }
    }

    @OnEveryOpenClTarget
    void aMatrixPastTheLimitIsRefusedWithTheLimitNamed(Target target) {
        Triplets shape = Triplets.of(900, 300, row -> 100, random);
        try (GpuScheduler scheduler = target.builder().memoryLimit(500_000).build()) {
            StepVerifier.create(products(scheduler, shape, shape.vectors(1, random)))
                    .verifyErrorSatisfies(error -> assertThat(error).hasMessageContaining("500000"));
        }
    }

    @OnEveryOpenClTarget
    void aMatrixNeedsLittleMoreThanItsOwnSize(Target target) {
        Triplets shape = Triplets.of(40_000, 300, row -> row % 50, random);
        List<double[]> vectors = shape.vectors(1, random);
        long limit = bytes(shape) * 11 / 10;
        try (GpuScheduler scheduler = target.builder().memoryLimit(limit).build()) {
            assertSameBits("by rows", all(products(scheduler, shape, vectors)), shape.times(vectors));
            assertThat(scheduler.stats().bytesAllocated()).isLessThanOrEqualTo(limit);
        }
    }

    @Tag("oclgrind")
    @OnEveryOpenClTarget
    void aMatrixPastOneAllocationRunsInRowBlocks(Target target) {
        Triplets shape = Triplets.of(60, 90, row -> row % 5 * 35, random);
        List<double[]> vectors = shape.vectors(4, random);
        try (GpuScheduler scheduler = watched(target, 8192).build()) {
            for (Tuning tuning : Runs.everyKernel(target)) {
                Flux<double[]> products = Flux.fromIterable(vectors)
                        .transform(inBatches(scheduler, tuning, 4, 90).doubles().spmv(shape.matrix()));
                List<String> launches = GpuOperators.explain(products)
                        .segments()
                        .get(0)
                        .kernels()
                        .get(0)
                        .launches();

                assertThat(launches).filteredOn(line -> line.startsWith("spmv")).hasSizeGreaterThan(2);
                assertSameBits(tuning, all(products), shape.times(vectors));
            }
            DoubleOperators gpu = inBatches(scheduler, byRows(target), 4, 90).doubles();
            Histogram histogram = all(Flux.fromIterable(vectors)
                            .transform(gpu.spmv(shape.matrix()))
                            .transform(gpu.histogram(Bins.even(-50, 50, 8))))
                    .get(0);
            double[] samples = shape.times(vectors).stream()
                    .flatMapToDouble(Arrays::stream)
                    .sorted()
                    .toArray();
            assertThat(List.of((double) histogram.total(), histogram.min(), histogram.max(), histogram.sum()))
                    .containsExactly(
                            240.0,
                            samples[0],
                            samples[239],
                            Arrays.stream(samples).sum());
        }
    }

    private long multiplyOnce(GpuScheduler scheduler, int rows) {
        Triplets shape = Triplets.of(rows, 300, row -> 100, random);
        all(products(scheduler, shape, shape.vectors(1, random)));
        return bytes(shape);
    }

    private static Flux<double[]> products(GpuScheduler scheduler, Triplets shape, List<double[]> vectors) {
        GpuOperators gpu =
                inBatches(scheduler, TUNING, vectors.size(), shape.matrix().columns());
        return Flux.fromIterable(vectors).transform(gpu.doubles().spmv(shape.matrix()));
    }

    private static long bytes(Triplets shape) {
        return 12L * shape.matrix().entries() + 4L * shape.matrix().rows();
    }

    /** Returns a builder on the real driver, with its calls recorded and its largest allocation held down. */
    private SchedulerBuilder watched(Target target, long largestAllocation) {
        SchedulerBuilder builder = (SchedulerBuilder) target.builder();
        Driver real = OpenCl.load();
        return builder.driver(() -> (Driver) Proxy.newProxyInstance(
                Driver.class.getClassLoader(), new Class<?>[] {Driver.class}, (proxy, method, arguments) -> {
                    calls.add(method.getName());
                    if (method.getName().equals("createKernel")) {
                        kernels.add((String) arguments[1]);
                    }
                    try {
                        Object result = method.invoke(real, arguments);
                        return method.getName().equals("number") && arguments[1] == DeviceProperty.MAX_MEM_ALLOC_SIZE
                                ? (Object) Math.min((Long) result, largestAllocation)
                                : result;
                    } catch (InvocationTargetException e) {
                        throw e.getCause();
                    }
                }));
    }
}
