package io.gpuflux.production;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuflux.DoubleOperators;
import io.gpuflux.GpuOperators;
import io.gpuflux.histogram.Bins;
import io.gpuflux.histogram.Window;
import io.gpuflux.measure.Measure;
import io.gpuflux.scheduler.DeviceException;
import io.gpuflux.scheduler.GpuScheduler;
import io.gpuflux.scheduler.internal.device.opencl.OpenCl;
import io.gpuflux.scheduler.internal.device.runtime.AllocationFailure;
import io.gpuflux.scheduler.internal.device.runtime.WatchedDriver;
import io.gpuflux.scheduler.internal.setup.SchedulerBuilder;
import io.gpuflux.sparse.SparseMatrix;
import io.gpuflux.testing.Invariants;
import io.gpuflux.testing.Target;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import reactor.core.publisher.Flux;
import reactor.test.StepVerifier;

/** A GPU whose memory other processes hold, so that only small buffers can be allocated. */
@ExtendWith(Invariants.class)
class SharedGpuTest {
    private static final int BATCH = 1 << 16;

    private record Total(double sum) {}

    private record Sale(int shop, double amount) {}

    /** Less than a batch of doubles needs. */
    private volatile long largestBuffer = 2L * BATCH;

    private final GpuScheduler scheduler = ((SchedulerBuilder) Target.GPU_SHAPE.builder())
            .driver(() -> WatchedDriver.intercept(OpenCl.load(), (method, arguments, real) -> {
                if (method.matches("create.*Buffer") && arguments[1] instanceof Long bytes && bytes > largestBuffer) {
                    throw new DeviceException("CL_MEM_OBJECT_ALLOCATION_FAILURE", new AllocationFailure());
                }
                return real.call();
            }))
            .build();

    @AfterEach
    void close() {
        scheduler.close();
    }

    @Test
    void framesThatShareABatchOrAreSlicedKeepTheirStateAndEveryKindOfResult() {
        for (int length : new int[] {1001, BATCH - 1, 2 * BATCH + 3}) {
            List<double[]> frames = frames(length < 2000 ? 150 : 2, length);
            assertAsOnTheJvm(gpu -> {
                DoubleOperators doubles = gpu.doubles();
                List<Object> seen = new ArrayList<>();
                return Flux.fromIterable(frames)
                        .transform(
                                doubles.fusedScan(new Total(0), (total, x) -> new Total(total.sum() + x), Total::sum))
                        .transform(doubles.tap(
                                doubles.statsOfEach(), stats -> seen.add(List.of(stats.count(), stats.sum()))))
                        .transform(doubles.tap(
                                doubles.histogram(Bins.even(0, 900, 9)),
                                bins -> seen.add(Arrays.toString(bins.counts()))))
                        .transform(doubles.tap(
                                doubles.fusedMapIndexed((x, i) -> x + i), array -> seen.add(Arrays.hashCode(array))))
                        .transform(doubles.select((x, i) -> x > 50))
                        .<Object>map(kept -> List.of(Arrays.hashCode(kept.indexes()), Arrays.hashCode(kept.values())))
                        .concatWith(Flux.just(seen));
            });
        }
    }

    @Test
    void itemsAreFilteredInOrder() {
        List<Sale> sales = IntStream.range(0, 100_000)
                .mapToObj(i -> new Sale(i % 7, i % 101))
                .toList();
        assertAsOnTheJvm(gpu -> Flux.fromIterable(sales)
                .transform(gpu.items(Sale.class).filter(sale -> sale.amount() > 90 + sale.shop())));
    }

    @Test
    void itemsAreMeasuredByKey() {
        List<Sale> sales = IntStream.range(0, 100_000)
                .mapToObj(i -> new Sale(i % 7, i % 101))
                .toList();
        Measure<Sale, Long> large = Measure.count(sale -> sale.amount() > 90);
        var amounts = Measure.<Sale>stats(Sale::amount);
        assertAsOnTheJvm(gpu -> Flux.fromIterable(sales)
                .transform(gpu.items(Sale.class).byKey(Sale::shop).measure(Window.count(sales.size()), large, amounts))
                .flatMapIterable(window -> window.value().byKey().entrySet())
                .map(shop -> List.of(
                        shop.getKey(),
                        shop.getValue().get(large),
                        shop.getValue().get(amounts).sum())));
    }

    @Test
    void vectorsAreMultipliedInFewerAtATime() {
        SparseMatrix matrix = SparseMatrix.dense(frames(3, 500).toArray(double[][]::new));
        assertAsOnTheJvm(gpu -> Flux.fromIterable(frames(200, 500))
                .transform(gpu.doubles().spmv(matrix))
                .map(Arrays::toString));
    }

    @Test
    void theSizeIsRememberedForAWhileAndALambdaStillThrows() {
        var divide = operators(scheduler).longs().fusedMap(x -> 100 / x);
        long[] ones = new long[BATCH];
        Arrays.fill(ones, 1);
        Flux<long[]> one = Flux.just(ones).transform(divide);
        one.blockLast();
        long failures = scheduler.stats().deviceFailures();
        one.repeat(9).blockLast();
        assertThat(scheduler.stats().deviceFailures()).isPositive().isEqualTo(failures);

        long[] failing = ones.clone();
        failing[BATCH - 5] = 0;
        StepVerifier.create(Flux.just(failing).transform(divide)).verifyError(ArithmeticException.class);

        largestBuffer = Long.MAX_VALUE;
        one.repeat(64).blockLast();
        long launches = scheduler.stats().kernelLaunches();
        one.blockLast();
        assertThat(scheduler.stats().kernelLaunches()).isEqualTo(launches + 1);
    }

    @Test
    void withNoMemoryAtAllTheErrorSaysSo() {
        largestBuffer = 0;
        StepVerifier.create(Flux.just(new long[BATCH])
                        .transform(operators(scheduler).longs().fusedMap(x -> x + 1)))
                .verifyErrorSatisfies(error -> assertThat(error)
                        .isInstanceOf(DeviceException.class)
                        .hasMessageContaining("CL_MEM_OBJECT_ALLOCATION_FAILURE"));
    }

    private void assertAsOnTheJvm(Function<GpuOperators, Flux<?>> pipeline) {
        Object expected =
                pipeline.apply(operators(Target.JVM.scheduler())).collectList().block();
        Object actual = pipeline.apply(operators(scheduler)).collectList().block();

        assertThat(actual).isEqualTo(expected);
        assertThat(scheduler.stats().kernelLaunches()).isPositive();
        assertThat(scheduler.stats().retries()).isPositive();
        assertThat(scheduler.stats().jvmBatches() + scheduler.stats().setAsides())
                .isZero();
    }

    private static GpuOperators operators(GpuScheduler on) {
        return GpuOperators.on(on).batching(BATCH, Duration.ofHours(1));
    }

    /** Small whole numbers, whose sums are exact in any order. */
    private static List<double[]> frames(int count, int length) {
        Random random = new Random(length);
        return Stream.generate(() -> random.ints(length, 0, 60).asDoubleStream().toArray())
                .limit(count)
                .toList();
    }
}
