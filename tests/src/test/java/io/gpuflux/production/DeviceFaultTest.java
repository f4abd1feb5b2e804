package io.gpuflux.production;

import static io.gpuflux.production.Await.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gpuflux.GpuOperators;
import io.gpuflux.scheduler.Backend;
import io.gpuflux.scheduler.DeviceException;
import io.gpuflux.scheduler.internal.device.runtime.WatchedDriver;
import io.gpuflux.testing.Invariants;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Real kernels under a driver that fails or hangs. Closing {@link TwoDevices} checks the handles. */
@Tag("two-devices")
@ExtendWith(Invariants.class)
class DeviceFaultTest {
    private static final long SEED = Long.getLong("gpuflux.faults.seed", 1);

    /** How many calls of each kind are failed, one in each run. */
    private static final int POINTS = Integer.getInteger("gpuflux.faults.points", 4);

    @ParameterizedTest
    @EnumSource
    void anyOneFailedCallLosesAndRepeatsNothing(Pose pose) {
        // The first run fills the kernel cache, so that the second makes the calls that all later ones make.
        runFailing(pose, "none", 0);
        Map<String, Integer> calls = runFailing(pose, "none", 0);
        assertThat(calls)
                .containsKeys("createContext", "loadProgram", "createKernel", "launch", pose.waitsIn(), "release");
        if (pose == Pose.GPU) {
            assertThat(calls).containsKeys("createPinnedBuffer", "map", "write", "read", "clear");
        }
        Random random = new Random(SEED);
        calls.forEach((method, count) -> {
            // One call from each stretch of the run, or every call if there are few.
            int points = Math.min(count, POINTS);
            for (int point = 0; point < points; point++) {
                int number = point == 0 ? 0 : random.nextInt(point * count / points, (point + 1) * count / points);
                try {
                    runFailing(pose, method, number);
                } catch (RuntimeException | AssertionError e) {
                    throw new AssertionError("With call " + number + " of " + method + " failing, seed " + SEED, e);
                }
            }
        });
    }

    @Test
    void failedBuildsAreTriedAgainAndUnfetchableBinariesAreOnlyMisses(@TempDir Path cache) {
        try (TwoDevices rig = new TwoDevices(Pose.CPU, builder -> builder.kernelCache(cache))) {
            rig.driver.disturb(call -> {
                if (call.method().equals("binary") || (call.method().equals("buildProgram") && call.number() < 2)) {
                    throw call.failure();
                }
            });
            new Workload(rig.operators(), SEED).verify();
            Await.until("both failures are counted", () -> rig.stats().deviceFailures() == 2);
        }
        assertThat(cache).isEmptyDirectory();
    }

    @ParameterizedTest
    @ValueSource(strings = {"createBuffer", "map", "write", "createKernel", "clear", "launch", "read"})
    void aHungCallIsGivenUpAndItsLateAnswerIgnored(String method) throws Exception {
        try (TwoDevices rig = new TwoDevices(Pose.GPU)) {
            Workload workload = new Workload(rig.operators(), SEED);
            workload.warmUp();
            CompletableFuture<Void> hung = new CompletableFuture<>();
            CompletableFuture<Void> answer = new CompletableFuture<>();
            rig.driver.disturb(call -> {
                if (call.method().equals(method) && call.number() == 3) {
                    hung.complete(null);
                    answer.join();
                }
            });
            try {
                CompletableFuture<Void> run = workload.verified().toFuture();
                hung.get(PATIENCE.toSeconds(), TimeUnit.SECONDS);
                rig.advance(TwoDevices.DEVICE_TIMEOUT.multipliedBy(2));
                run.get(PATIENCE.toSeconds(), TimeUnit.SECONDS);
                assertThat(rig.stats().setAsides()).isPositive();
            } finally {
                answer.complete(null);
            }
            workload.verify();
        }
    }

    /** A batch that outlives its context gives back memory that must be freed. The clock stands still, so nothing retries. */
    @ParameterizedTest
    @EnumSource
    void aHungReleaseHoldsUpNoResult(Pose pose) {
        try (TwoDevices rig = new TwoDevices(pose, builder -> builder.devices(device -> device.id() == 0))) {
            double[] values = Workload.values(new Random(SEED), Workload.LENGTH);
            Mono<double[]> batch =
                    Flux.just(values).transform(Workload.map(rig.operators())).single();
            batch.block(PATIENCE);
            CompletableFuture<Void> finishing = new CompletableFuture<>();
            CompletableFuture<Void> finish = new CompletableFuture<>();
            CompletableFuture<Void> releasing = new CompletableFuture<>();
            CompletableFuture<Void> release = new CompletableFuture<>();
            rig.driver.disturb(call -> {
                if (call.method().equals(pose.waitsIn()) && finishing.complete(null)) {
                    finish.join();
                } else if (call.method().equals("launch")
                        && finishing.isDone()
                        && rig.stats().setAsides() == 0) {
                    throw call.failure();
                } else if (call.method().equals("release") && finish.isDone()) {
                    releasing.complete(null);
                    release.join();
                }
            });
            try {
                CompletableFuture<double[]> outliving = batch.toFuture();
                assertThat(finishing).succeedsWithin(PATIENCE);
                // This one fails until the device has a new context.
                batch.block(PATIENCE);
                assertThat(rig.stats().setAsides()).isOne();

                finish.complete(null);
                assertThat(releasing).succeedsWithin(PATIENCE);
                assertThat(outliving).succeedsWithin(PATIENCE).isEqualTo(Workload.mapped(values));
            } finally {
                finish.complete(null);
                release.complete(null);
            }
        }
    }

    /** The clock never reaches a build's limit here, so no batch may be left waiting for the device's new context. */
    @Test
    void aDeviceThatHangsForGoodHoldsUpNoLaterBatch() throws Exception {
        try (TwoDevices rig = new TwoDevices(Pose.GPU)) {
            Workload workload = new Workload(rig.operators(), SEED);
            workload.warmUp();
            AtomicInteger hung = new AtomicInteger();
            CompletableFuture<Void> answer = new CompletableFuture<>();
            rig.driver.disturb(call -> {
                if (call.device() == 0) {
                    hung.incrementAndGet();
                    answer.join();
                }
            });
            try {
                CompletableFuture<Void> run = workload.verified().toFuture();
                Await.until("three of the device's workers are in its driver", () -> hung.get() >= 3);
                rig.advance(TwoDevices.DEVICE_TIMEOUT.multipliedBy(2));
                run.get(PATIENCE.toSeconds(), TimeUnit.SECONDS);
                rig.advance(Duration.ofMinutes(10));
                workload.verify();
                assertThat(rig.batchesOn(0)).isZero();
            } finally {
                answer.complete(null);
            }
        }
    }

    @ParameterizedTest
    @EnumSource
    void aDeviceThatDiesInMidWindowIsSetAsideAndComesBack(Pose pose) {
        try (TwoDevices rig = new TwoDevices(pose)) {
            Workload workload = new Workload(rig.operators(), SEED);
            workload.warmUp();
            AtomicInteger finished = new AtomicInteger();
            rig.driver.disturb(call -> {
                if (call.device() == 0 && call.method().equals(pose.waitsIn()) && finished.incrementAndGet() > 2) {
                    throw call.failure();
                }
            });
            workload.verify();
            assertThat(rig.stats().setAsides()).isOne();
            assertThat(rig.stats().fallbacks()).isPositive();
            assertThat(rig.stats().jvmBatches()).isZero();
            Await.until("both events are logged", () -> rig.log.size() >= 2);
            assertThat(rig.log)
                    .anyMatch(line -> line.matches("Device #0 .* is set aside.*"))
                    .anyMatch(line -> line.matches("Device #0 .* Device #1 .* takes it over"));

            rig.driver.disturb(call -> {});
            rig.advance(Duration.ofSeconds(2));
            long before = rig.batchesOn(0);
            Await.until("the device is used again", () -> {
                workload.verify();
                return rig.batchesOn(0) > before;
            });
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"createContext", "createQueue", "createPinnedBuffer", "write", "launch", "read"})
    void withNowhereLeftTheErrorNamesTheDeviceAndTheCause(String method) {
        for (int round = 0; round < 3; round++) {
            try (TwoDevices rig = new TwoDevices(Pose.GPU)) {
                rig.driver.disturb(call -> {
                    if (call.method().equals(method)) {
                        throw call.failure();
                    }
                });
                Workload workload = new Workload(rig.operators(), SEED);
                assertThatThrownBy(() -> workload.maps().blockLast(PATIENCE))
                        .isInstanceOf(DeviceException.class)
                        .hasMessageContainingAll(
                                "Device #", rig.scheduler.devices().get(0).name(), method, WatchedDriver.ERROR);
                assertThat(rig.stats().jvmBatches()).isZero();

                // Nothing is remembered for good.
                rig.driver.disturb(call -> {});
                Await.until("no batch is left", () -> rig.stats().bytesInUse() == 0);
                workload.verify();
            }
        }
    }

    @Test
    void underAutoTheJvmTakesOverInMidStream() {
        try (TwoDevices rig = new TwoDevices(Pose.GPU, builder -> builder.backend(Backend.AUTO))) {
            Random random = new Random(SEED);
            double[][] arrays = IntStream.range(0, 24)
                    .mapToObj(index -> Workload.values(random, 1 << 16))
                    .toArray(double[][]::new);
            GpuOperators operators = rig.operators().batching(1 << 16, Duration.ZERO);
            Flux<double[]> stream = Flux.fromArray(arrays).transform(Workload.map(operators));
            GpuOperators.warmUp(stream).block(PATIENCE);
            rig.driver.disturb(call -> {
                if (call.method().equals("read") && call.number() >= 2) {
                    throw call.failure();
                }
            });
            assertThat(stream.collectList().block(PATIENCE).toArray())
                    .isEqualTo(Flux.fromArray(arrays)
                            .map(Workload::mapped)
                            .toStream()
                            .toArray());
            assertThat(rig.stats().deviceBatches()).isEqualTo(2);
            assertThat(rig.stats().jvmBatches()).isEqualTo(22);
            assertThat(rig.stats().fallbacks()).isPositive();
        }
    }

    @ParameterizedTest
    @EnumSource
    void disposalAtAnyLaunchEndsTheStreamsAndFreesEverything(Pose pose) {
        for (int launch = 0; launch < 16; launch += 2) {
            try (TwoDevices rig = new TwoDevices(pose)) {
                int fatal = launch;
                rig.driver.disturb(call -> {
                    if (call.method().equals("launch") && call.number() == fatal) {
                        rig.scheduler.dispose();
                    }
                });
                Workload workload = new Workload(rig.operators(), SEED);
                assertThatThrownBy(() ->
                                workload.maps().thenMany(workload.windows()).blockLast(PATIENCE))
                        .hasMessage("The GpuScheduler is disposed");
            }
        }
    }

    /** Returns how often each method was called. */
    private static Map<String, Integer> runFailing(Pose pose, String method, int number) {
        AtomicBoolean failed = new AtomicBoolean();
        TwoDevices rig = new TwoDevices(pose);
        try (rig) {
            rig.driver.disturb(call -> {
                if (call.method().equals(method) && call.number() == number) {
                    failed.set(true);
                    throw call.failure();
                }
            });
            Workload workload = new Workload(rig.operators(), SEED + number);
            // A cold stream starts on the device that is ready first, and may end before the other is.
            Await.until("both devices are used", () -> {
                workload.verify();
                return rig.batchesOn(0) > 0 && rig.batchesOn(1) > 0;
            });
            assertThat(rig.stats().jvmBatches()).isZero();
        }
        assertThat(failed.get()).isEqualTo(rig.driver.counts().getOrDefault(method, 0) > number);
        return rig.driver.counts();
    }
}
