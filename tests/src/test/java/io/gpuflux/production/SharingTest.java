package io.gpuflux.production;

import static io.gpuflux.production.Await.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gpuflux.GpuOperators;
import io.gpuflux.histogram.Bins;
import io.gpuflux.histogram.Histogram;
import io.gpuflux.scheduler.Backend;
import io.gpuflux.scheduler.DeviceException;
import io.gpuflux.testing.Invariants;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import reactor.core.Disposable;
import reactor.core.publisher.Flux;
import reactor.test.subscriber.TestSubscriber;

/** How streams share devices and memory. Memory is measured at the driver, not taken from the scheduler's word. */
@Tag("two-devices")
@ExtendWith(Invariants.class)
class SharingTest {
    private static final double[] RAMP =
            IntStream.range(0, 4096).asDoubleStream().toArray();

    @Test
    void aSmallStreamIsNotStuckBehindABulkOnesBatches() {
        try (TwoDevices rig = new TwoDevices(Pose.CPU)) {
            new Workload(rig.operators(), 1).warmUp();
            Semaphore launches = new Semaphore(0, true);
            rig.driver.disturb(call -> {
                if (call.method().equals("launch")) {
                    launches.acquire();
                }
            });
            GpuOperators operators = rig.operators().batching(16, Duration.ZERO);
            Disposable bulk = Flux.just(new double[16 * 1000])
                    .transform(Workload.map(operators))
                    .subscribe();
            CompletableFuture<double[]> small = Flux.just(new double[] {20})
                    .transform(Workload.map(operators))
                    .single()
                    .toFuture();
            // The gate lets launches through one by one, until the small stream's has been among them.
            for (int passed = 1; passed <= 100; passed++) {
                launches.release();
                int expected = passed;
                Await.until("a batch ends", () -> rig.stats().deviceBatches() == expected);
            }
            try {
                assertThat(small).succeedsWithin(PATIENCE).isEqualTo(new double[] {41});
                assertThat(rig.stats().queuedBatches()).isGreaterThan(800);
            } finally {
                bulk.dispose();
                launches.release(1000);
            }
        }
    }

    @ParameterizedTest
    @EnumSource
    void stalledSubscribersHoldNoMemoryAndPauseUpstream(Pose pose) {
        try (TwoDevices rig = new TwoDevices(pose, builder -> builder.memoryLimit(128 << 10))) {
            AtomicLong taken = new AtomicLong();
            List<TestSubscriber<double[]>> stalled = new ArrayList<>();
            for (int i = 0; i < 8; i++) {
                stalled.add(TestSubscriber.builder().initialRequest(1).build());
                Flux.<double[]>generate(sink -> sink.next(new double[4096]))
                        .doOnNext(array -> taken.incrementAndGet())
                        .transform(Workload.map(rig.operators()))
                        .subscribe(stalled.get(i));
            }
            Await.until(
                    "all have stalled",
                    () -> stalled.stream()
                            .allMatch(
                                    subscriber -> subscriber.getReceivedOnNext().size() == 1));
            new Workload(rig.operators(), 1).verify();
            Await.until(
                    "no memory is in use",
                    () -> rig.stats().queuedBatches() + rig.stats().bytesInUse() == 0);
            assertThat(taken.get()).isLessThanOrEqualTo(8 * 4);
            assertThat(stalled).noneMatch(TestSubscriber::isTerminated);
            stalled.forEach(TestSubscriber::cancel);
        }
    }

    @ParameterizedTest
    @EnumSource
    void theLimitHoldsOverAllDevicesAndStreams(Pose pose) {
        // From room for hardly more than one device's matrix, to room for all lanes.
        for (int limit : new int[] {48 << 10, 100_000, 1 << 20}) {
            try (TwoDevices rig = new TwoDevices(pose, builder -> builder.memoryLimit(limit))) {
                Flux.range(0, 4)
                        .flatMap(seed -> new Workload(rig.operators(), seed).verified())
                        .blockLast(PATIENCE);
                assertThat(rig.driver.takePeakBytes()).isPositive().isLessThanOrEqualTo(limit);
                assertThat(rig.stats().deviceFailures()).isZero();
            }
        }
    }

    @ParameterizedTest
    @EnumSource
    void anArrayFarLargerThanTheLimitRunsInSmallerBatches(Pose pose) {
        try (TwoDevices rig = new TwoDevices(pose, builder -> builder.memoryLimit(5000))) {
            GpuOperators operators = rig.operators().batching(1 << 20, Duration.ZERO);
            assertThat(Flux.just(RAMP).transform(Workload.map(operators)).blockLast(PATIENCE))
                    .isEqualTo(Workload.mapped(RAMP));
            assertThat(rig.stats().deviceBatches()).isGreaterThan(10);
        }
    }

    @Test
    void aHistogramWithRoomForItsEdgesButNotItsCountersRunsInSmallerBatches() {
        int limit = RAMP.length * Double.BYTES + 5000;
        try (TwoDevices rig = TwoDevices.uncached(Pose.CPU, builder -> builder.memoryLimit(limit))) {
            Histogram histogram = Flux.just(RAMP)
                    .transform(rig.operators()
                            .batching(1 << 20, Duration.ZERO)
                            .doubles()
                            .histogram(Bins.even(0, RAMP.length, RAMP.length)))
                    .blockLast(PATIENCE);
            assertThat(histogram.counts()).hasSize(RAMP.length).containsOnly(1);
            assertThat(rig.stats().deviceBatches()).isGreaterThan(10);
        }
    }

    @Test
    void aUnitThatCannotFitIsAnErrorWithBothSizesAndHarmsNoOtherStream() {
        try (TwoDevices rig = new TwoDevices(Pose.CPU, builder -> builder.memoryLimit(100_000))) {
            assertThatThrownBy(() -> tooLarge(rig).blockLast(PATIENCE))
                    .isInstanceOf(DeviceException.class)
                    .hasMessageFindingMatch("needs \\d{6} bytes.* limit is 100000 bytes");
            assertThat(rig.stats().setAsides()).isZero();
            new Workload(rig.operators(), 1).verify();
        }
    }

    @Test
    void workThatFitsNowhereIsRefusedBeforeAnythingIsBuiltOrSliced() {
        try (TwoDevices rig = new TwoDevices(Pose.CPU, builder -> builder.memoryLimit(1000))) {
            Flux<?> counted = Flux.just(new double[1 << 22])
                    .transform(rig.operators().doubles().histogram(Bins.even(0, 1, 10_000)));

            assertThatThrownBy(() -> counted.blockLast(PATIENCE))
                    .isInstanceOf(DeviceException.class)
                    .hasMessageMatching(".*needs \\d{5} bytes of memory, but the memory limit is 1000 bytes");
            assertThat(rig.driver.calls).doesNotContain("createContext");
        }
    }

    @Test
    void underAutoAUnitThatCannotFitRunsOnTheJvm() {
        try (TwoDevices rig =
                new TwoDevices(Pose.CPU, builder -> builder.memoryLimit(100_000).backend(Backend.AUTO))) {
            GpuOperators.warmUp(tooLarge(rig)).block(PATIENCE);
            assertThat(tooLarge(rig).map(counts -> counts[0]).reduce(Long::sum).block(PATIENCE))
                    .isEqualTo(10_000);
            assertThat(rig.stats().deviceFailures()).isZero();
        }
    }

    @Test
    void idlePoolsShrinkToNothingAndFillAgain() {
        try (TwoDevices rig = new TwoDevices(Pose.CPU)) {
            Workload workload = new Workload(rig.operators(), 1);
            workload.verify();
            assertThat(rig.driver.bytes()).isPositive();
            Await.until("the pools are empty", () -> {
                rig.advance(TwoDevices.IDLE);
                return rig.driver.bytes() == 0 && rig.stats().bytesAllocated() == 0;
            });
            workload.verify();
        }
    }

    private static Flux<long[]> tooLarge(TwoDevices rig) {
        return Workload.windows(rig.operators(), Workload.neighbours(10_000), Flux.just(new double[10_000]));
    }
}
