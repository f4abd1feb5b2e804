package io.gpuflux.scheduler.internal.dispatch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gpuflux.scheduler.Backend;
import io.gpuflux.scheduler.DeviceException;
import io.gpuflux.scheduler.DeviceInfo.Kind;
import io.gpuflux.scheduler.Tuning;
import io.gpuflux.scheduler.internal.backend.FallbackDevice;
import io.gpuflux.scheduler.internal.backend.Meters;
import io.gpuflux.scheduler.internal.backend.Traits;
import io.gpuflux.scheduler.internal.backend.UnfitException;
import io.gpuflux.scheduler.internal.plan.Plan;
import java.time.Duration;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FaultTest {
    private final FakeDevice gpu = new FakeDevice(0, Kind.GPU);
    private final FakeDevice second = new FakeDevice(1, Kind.GPU);
    private final AtomicInteger held = new AtomicInteger();

    @AutoClose
    private final LogCapture log = new LogCapture();

    @Test
    void aFailedBatchRunsAgainOnItsDevice() {
        gpu.failRuns(run -> run < 2);
        try (Rig rig = new Rig(Backend.GPU, gpu)) {
            rig.open().expectDoubled(21);

            assertThat(rig.stats())
                    .extracting("deviceBatches", "deviceFailures", "retries", "fallbacks", "setAsides")
                    .containsExactly(1L, 2L, 2L, 0L, 0L);
        }
    }

    @Test
    void withNowhereLeftTheErrorNamesDeviceAndCause() {
        gpu.failRuns(run -> run < Job.ATTEMPTS);
        try (Rig rig = new Rig(Backend.GPU, gpu)) {
            Engine.Outcome outcome = rig.open().run(Plans.one(1));

            assertThat(outcome.result()).isNull();
            assertThat(outcome.error())
                    .isInstanceOf(DeviceException.class)
                    .hasMessageContainingAll("fake-0", "CL_OUT_OF_RESOURCES");
            assertThat(rig.stats()).extracting("jvmBatches", "setAsides").containsExactly(0L, 1L);

            // The only device gets a real try, although it is set aside.
            rig.open().expectDoubled(2);
        }
    }

    @Test
    void aBrokenContextIsReplacedBeforeTheLastAttempt() {
        gpu.failRuns(run -> gpu.resets.get() == 0);
        try (Rig rig = new Rig(Backend.GPU, gpu)) {
            rig.open().expectDoubled(4);

            assertThat(gpu.resets).hasValue(1);
        }
    }

    @Test
    void autoTriesAnotherDeviceBeforeTheJvm() {
        gpu.failRuns(run -> true);
        second.failRuns(run -> true);
        try (Rig rig = new Rig(Backend.AUTO, gpu, second)) {
            Rig.get(rig.scheduler.warmUp(Plans.DOUBLING, Tuning.defaults()));

            assertThat(rig.open().run(Plans.large()).error()).isNull();
            assertThat(List.of(gpu.runs.get(), second.runs.get())).containsExactly(3, 3);
            assertThat(rig.stats())
                    .extracting("jvmBatches", "deviceBatches", "fallbacks")
                    .containsExactly(1L, 0L, 2L);
        }
    }

    @Test
    void aDeviceSetAsideGetsOneBatchAfterEachPauseWhichDoubles() {
        gpu.failRuns(run -> run < 4);
        Duration pause = Duration.ofNanos(CircuitBreaker.FIRST_PAUSE);
        try (Rig rig = new Rig(Backend.GPU, gpu, second)) {
            Rig.get(rig.scheduler.warmUp(Plans.DOUBLING, Tuning.defaults()));
            Rig.Client client = rig.open();
            IntStream.range(0, 10).forEach(client::expectDoubled);
            assertThat(gpu.runs).hasValue(3);

            rig.pass(pause);
            IntStream.range(0, 10).forEach(client::expectDoubled);
            rig.pass(pause);
            IntStream.range(0, 10).forEach(client::expectDoubled);
            assertThat(gpu.runs).hasValue(4);

            rig.pass(pause);
            IntStream.range(0, 10).forEach(client::expectDoubled);
            assertThat(rig.scheduler.stats(gpu.info()).deviceBatches()).isGreaterThan(1);
            assertThat(rig.stats().setAsides()).isEqualTo(2);
        }
    }

    @Test
    void seededFaultsOnTwoDevicesLoseAndRepeatNothing() {
        gpu.failRuns(run -> new SplittableRandom(run).nextInt(3) == 0);
        second.failRuns(run -> run % 3 == 0 && run < 2000 && new SplittableRandom(-run).nextInt(50) == 0);
        try (Rig rig = new Rig(Backend.GPU, gpu, second)) {
            Rig.get(rig.scheduler.warmUp(Plans.DOUBLING, Tuning.defaults()));
            Rig.Client client = rig.open();
            for (int round = 0; round < 200; round++) {
                List<CompletableFuture<Engine.Outcome>> outcomes = IntStream.range(0, 10)
                        .mapToObj(value -> client.submit(Plans.one(value)))
                        .toList();
                IntStream.range(0, 10).forEach(value -> Rig.assertDoubled(outcomes.get(value), value));
                rig.pass(Duration.ofNanos(CircuitBreaker.LONGEST_PAUSE));
            }
            assertThat(rig.stats().deviceBatches()).isEqualTo(2000);
            assertThat(rig.stats().retries()).isPositive().isEqualTo(gpu.runs.get() + second.runs.get() - 2000);
        }
    }

    @Test
    void aFailedBuildIsTriedThriceAndBlamesNoDevice() {
        gpu.build = () -> CompletableFuture.supplyAsync(() -> {
            throw new DeviceException("clBuildProgram: CL_BUILD_PROGRAM_FAILURE");
        });
        try (Rig rig = new Rig(Backend.GPU, gpu)) {
            assertThat(rig.open().run(Plans.one(1)).error())
                    .isInstanceOf(DeviceException.class)
                    .hasMessageContainingAll("fake-0", "CL_BUILD_PROGRAM_FAILURE");
            assertThat(gpu.builds).hasValue(3);
            assertThat(rig.stats().setAsides()).isZero();

            gpu.build = () -> CompletableFuture.completedFuture(null);
            rig.open().expectDoubled(1);
        }
    }

    @Test
    void autoOutlivesAFailedBuild() {
        gpu.build = () -> {
            throw new DeviceException("no compiler");
        };
        try (Rig rig = new Rig(Backend.AUTO, gpu)) {
            Rig.get(rig.scheduler.warmUp(Plans.DOUBLING, Tuning.defaults()));

            assertThat(rig.open().run(Plans.large()).error()).isNull();
            assertThat(rig.stats().jvmBatches()).isEqualTo(1);
        }
    }

    @Test
    void aBuildThatNeverEndsHangsNobody() {
        gpu.build = CompletableFuture::new;
        try (Rig rig = new Rig(Backend.GPU, gpu)) {
            CompletableFuture<Engine.Outcome> outcome = rig.open().submit(Plans.one(1));
            CompletableFuture<?> warmUp = rig.scheduler.warmUp(Plans.DOUBLING, Tuning.defaults());
            rig.pass(Rig.BUILD_TIMEOUT);

            assertThat(Rig.get(outcome).error())
                    .isInstanceOf(DeviceException.class)
                    .hasMessageContaining("did not end");
            assertThatThrownBy(() -> Rig.get(warmUp)).hasCauseInstanceOf(DeviceException.class);
        }
    }

    @Test
    void aWorkerThatNeverGetsItsMemoryIsInterrupted() {
        gpu.behaviour = (run, batch, watch) -> new Semaphore(0).acquire();
        try (Rig rig = new Rig(Backend.GPU, gpu)) {
            CompletableFuture<Engine.Outcome> outcome = rig.open().submit(Plans.one(1));
            Rig.await(() -> gpu.runs.get() == 1);
            rig.pass(Rig.TIMEOUT);
            assertThat(rig.stats().deviceFailures()).isZero();
            rig.pass(Rig.BUILD_TIMEOUT);

            assertThat(Rig.get(outcome).error()).hasMessageContaining("kernels and memory");
            assertThat(rig.stats().setAsides()).isZero();
        }
    }

    @Test
    void unfitWorkGoesElsewhereOrIsReported() {
        DeviceException tooLarge = new DeviceException("needs 10 bytes, and the limit is 5");
        gpu.behaviour = (run, batch, watch) -> {
            throw new UnfitException(tooLarge);
        };
        second.behaviour = gpu.behaviour;
        try (Rig strict = new Rig(Backend.GPU, gpu);
                Rig auto = new Rig(Backend.AUTO, second)) {
            Rig.get(auto.scheduler.warmUp(Plans.DOUBLING, Tuning.defaults()));

            assertThat(strict.open().run(Plans.one(1)).error()).isSameAs(tooLarge);
            assertThat(auto.open().run(Plans.large()).error()).isNull();
            assertThat(List.of(gpu.runs.get(), second.runs.get())).containsExactly(1, 1);
            assertThat(auto.stats()).extracting("deviceFailures", "fallbacks").containsExactly(0L, 1L);
        }
    }

    @Test
    void autoReportsABadTuningWhereverItIsFound() {
        IllegalArgumentException bad = new IllegalArgumentException("groupSize is past the device's limit of 8");
        gpu.behaviour = (run, batch, watch) -> {
            throw new UnfitException(bad);
        };
        try (Rig rig = new Rig(Backend.AUTO, gpu)) {
            Rig.get(rig.scheduler.warmUp(Plans.DOUBLING, Tuning.defaults()));
            assertThat(rig.open().run(Plans.large()).error()).isSameAs(bad);

            gpu.refusal = new UnfitException(bad);
            Tuning tuning = Tuning.defaults().withGroupSize(16);
            assertThat(rig.open(Plans.DOUBLING, tuning).run(Plans.one(1)).error())
                    .isSameAs(bad);
            assertThatThrownBy(() -> rig.scheduler.describe(Plans.DOUBLING, tuning))
                    .isSameAs(bad);
        }
    }

    @Test
    void aBadTuningThatOneBuildFindsReachesEveryChannelThatSharedIt() {
        IllegalArgumentException bad = new IllegalArgumentException("groupSize is past the kernel's limit of 8");
        CompletableFuture<Void> slow = new CompletableFuture<>();
        gpu.build = () -> slow;
        try (Rig rig = new Rig(Backend.AUTO, gpu)) {
            List<Rig.Client> clients = List.of(rig.open(), rig.open());
            clients.forEach(client -> client.run(Plans.large()));
            slow.completeExceptionally(bad);

            clients.forEach(
                    client -> assertThat(client.run(Plans.one(1)).error()).isSameAs(bad));
            assertThat(gpu.builds).hasValue(1);
        }
    }

    @Test
    void aStuckBatchRunsAgainAndItsLateAnswerIsIgnored() {
        CompletableFuture<Void> gate = gpu.holdRuns(run -> run == 0, held);
        try (Rig rig = new Rig(Backend.GPU, gpu)) {
            CompletableFuture<Engine.Outcome> outcome = rig.open().submit(Plans.one(3));
            Rig.await(() -> held.get() == 1);
            rig.pass(Rig.TIMEOUT);
            Rig.assertDoubled(outcome, 3);

            gate.complete(null);
            Rig.await(() -> gpu.openRunners.get() == 1);
            assertThat(gpu.refusedAnswers).hasValue(1);
            assertThat(rig.stats()).extracting("deviceBatches", "setAsides").containsExactly(1L, 1L);
        }
    }

    @Test
    void stuckThreadsAreBoundedAndTheDeviceReturnsWithThem() {
        CompletableFuture<Void> gate = gpu.holdRuns(run -> true, held);
        try (Rig rig = new Rig(Backend.GPU, gpu)) {
            Rig.Client client = rig.open();
            List<CompletableFuture<Engine.Outcome>> outcomes = IntStream.range(0, 20)
                    .mapToObj(i -> client.submit(Plans.one(i)))
                    .toList();
            Rig.await(() -> held.get() == 3);
            rig.pass(Rig.TIMEOUT);
            Rig.await(() -> held.get() == 6);
            rig.pass(Rig.TIMEOUT);

            outcomes.forEach(outcome -> assertThat(Rig.get(outcome).error()).isInstanceOf(DeviceException.class));
            assertThat(rig.open().run(Plans.one(1)).error()).hasMessageContaining("6 threads are stuck");

            gate.complete(null);
            Rig.await(() -> rig.open().run(Plans.one(1)).error() == null);
        }
    }

    @Test
    void fatalErrorsReachSubscribersAsOrdinaryOnes() {
        gpu.behaviour = (run, batch, watch) -> {
            throw new UnsatisfiedLinkError("no driver");
        };
        FallbackDevice exhausted = new FallbackDevice() {
            @Override
            public Traits traits() {
                return Rig.JVM.traits();
            }

            @Override
            public Meters meters() {
                return Rig.JVM.meters();
            }

            @Override
            public int largestBatch(Plan plan, Tuning tuning) {
                return Rig.JVM.largestBatch(plan, tuning);
            }

            @Override
            public Description describe(Plan plan, Tuning tuning) {
                return Rig.JVM.describe(plan, tuning);
            }

            @Override
            public CompletableFuture<?> prepare(Plan plan, Tuning tuning) {
                throw new OutOfMemoryError("Metaspace");
            }

            @Override
            public DirectRunner newRunner() {
                throw new OutOfMemoryError("Java heap space");
            }
        };
        try (Rig device = new Rig(Backend.GPU, gpu);
                Rig jvm = new Rig(Backend.JVM, exhausted, Long.MAX_VALUE, null)) {
            assertThat(device.open().run(Plans.one(1)).error())
                    .isInstanceOf(DeviceException.class)
                    .hasCauseInstanceOf(UnsatisfiedLinkError.class);
            assertThat(jvm.open().run(Plans.one(1)).error())
                    .isInstanceOf(IllegalStateException.class)
                    .hasCauseInstanceOf(OutOfMemoryError.class);
            assertThatThrownBy(() -> Rig.get(jvm.scheduler.warmUp(Plans.DOUBLING, Tuning.defaults())))
                    .hasCauseInstanceOf(IllegalStateException.class);
        }
    }

    @Test
    void aHeapWithNoRoomForTheAnswerIsNotHeldAgainstTheDevice() {
        gpu.behaviour = (run, batch, watch) -> {
            watch.started();
            if (run == 0 && watch.answered()) {
                throw new OutOfMemoryError("Java heap space");
            }
        };
        try (Rig rig = new Rig(Backend.GPU, gpu)) {
            assertThat(rig.open().run(Plans.one(1)).error()).hasCauseInstanceOf(OutOfMemoryError.class);
            assertThat(rig.stats().deviceFailures()).isZero();
            rig.open().expectDoubled(2);
        }
    }

    @ParameterizedTest
    @CsvSource({"false, false", "false, true", "true, false", "true, true"})
    void norIsAFullHeapBeforeOrInTheDriver(boolean inDriver, boolean wrapped) {
        OutOfMemoryError full = new OutOfMemoryError("Java heap space");
        gpu.behaviour = (run, batch, watch) -> {
            if (inDriver) {
                watch.started();
            }
            if (wrapped) {
                throw new DeviceException("fake-0", new DeviceException("clFinish failed", full));
            }
            throw full;
        };
        try (Rig rig = new Rig(Backend.GPU, gpu)) {
            assertThat(rig.open().run(Plans.one(1)).error())
                    .isInstanceOf(IllegalStateException.class)
                    .cause()
                    .isSameAs(full);

            gpu.behaviour = FakeDevice.HEALTHY;
            rig.open().expectDoubled(2);
            assertThat(rig.stats())
                    .extracting("deviceFailures", "retries", "setAsides")
                    .containsExactly(0L, 0L, 0L);
            assertThat(gpu.builds).hasValue(1);
        }
    }

    @Test
    void norIsAFullHeapInABuild() {
        OutOfMemoryError full = new OutOfMemoryError("Java heap space");
        gpu.build = () -> CompletableFuture.failedFuture(new DeviceException("fake-0", full));
        try (Rig rig = new Rig(Backend.GPU, gpu)) {
            assertThat(rig.open().run(Plans.one(1)).error())
                    .isInstanceOf(IllegalStateException.class)
                    .cause()
                    .isSameAs(full);
            assertThat(rig.stats().deviceFailures()).isZero();
        }
    }

    @Test
    void aDriverThatHasNoNativeMemoryIsTriedAgain() {
        gpu.behaviour = (run, batch, watch) -> {
            watch.started();
            if (run == 0) {
                throw new DeviceException("clFinish failed", new OutOfMemoryError("Out of memory in JOCL"));
            }
        };
        try (Rig rig = new Rig(Backend.GPU, gpu)) {
            rig.open().expectDoubled(1);
            assertThat(rig.stats().deviceFailures()).isOne();
        }
    }

    @Test
    void aThrowingCallbackKillsNoWorkerAndIsLoggedOnce() {
        try (Rig rig = new Rig(Backend.GPU, gpu)) {
            Rig.Client client = rig.open();
            for (int batch = 0; batch < 10; batch++) {
                client.channel.submit(Plans.one(1), outcome -> {
                    Thread.currentThread().interrupt();
                    throw new StackOverflowError();
                });
            }
            client.expectDoubled(8);
        }
        assertThat(gpu.runs).hasValue(11);
        assertThat(log.messages()).containsExactly("A callback of the scheduler's threw");
    }

    @Test
    void logsSetAsidesAndFallbacks() {
        gpu.failRuns(run -> true);
        try (Rig rig = new Rig(Backend.AUTO, gpu)) {
            Rig.get(rig.scheduler.warmUp(Plans.DOUBLING, Tuning.defaults()));
            rig.open().run(Plans.large());
        }
        assertThat(log.messages())
                .containsExactly(
                        "Device #0 (fake-0) is set aside, and will be tried again later",
                        "Device #0 (fake-0) could not run a batch. The JVM takes it over");
    }
}
