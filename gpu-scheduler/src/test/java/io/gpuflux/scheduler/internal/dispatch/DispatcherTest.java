package io.gpuflux.scheduler.internal.dispatch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gpuflux.scheduler.Backend;
import io.gpuflux.scheduler.DeviceInfo.Kind;
import io.gpuflux.scheduler.SchedulerStats;
import io.gpuflux.scheduler.Tuning;
import io.gpuflux.scheduler.internal.plan.Stage;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

class DispatcherTest {
    private final FakeDevice gpu = new FakeDevice(0, Kind.GPU);
    private final AtomicInteger held = new AtomicInteger();

    @Test
    void countsABatchBeforeItsOutcomeIsGiven() {
        try (Rig rig = new Rig(Backend.GPU, gpu)) {
            CompletableFuture<SchedulerStats> seen = new CompletableFuture<>();
            rig.open().channel.submit(Plans.one(1), outcome -> seen.complete(rig.stats()));

            assertThat(Rig.get(seen).deviceBatches()).isEqualTo(1);
            assertThat(Rig.get(seen).kernelLaunches()).isEqualTo(1);
            assertThat(Rig.get(seen).jvmBatches()).isZero();
        }
    }

    @Test
    void aChangeThatThrowsStillRunsWhatItDeferred() {
        try (Rig rig = new Rig(Backend.JVM)) {
            Monitor monitor = rig.scheduler.monitor;
            List<Boolean> locked = new CopyOnWriteArrayList<>();
            RuntimeException thrown = new IllegalStateException("half done");

            assertThatThrownBy(() -> monitor.update(coordinator -> {
                        coordinator.defer(() -> locked.add(Thread.holdsLock(monitor)));
                        throw thrown;
                    }))
                    .isSameAs(thrown);

            assertThat(locked).containsExactly(false);
        }
    }

    @Test
    void runsOnDaemonsOfItsOwn() {
        try (Rig rig = new Rig(Backend.JVM)) {
            CompletableFuture<Thread> worker = new CompletableFuture<>();
            rig.open().channel.submit(Plans.one(1), outcome -> worker.complete(Thread.currentThread()));

            assertThat(Rig.get(worker).isDaemon()).isTrue();
            assertThat(Rig.get(worker).getName()).isEqualTo("gpuflux-jvm");
            assertThat(rig.stats().jvmBatches()).isEqualTo(1);
        }
    }

    @Test
    void aSmallStreamWaitsForOneTurnOfABulkOne() {
        List<Integer> order = new CopyOnWriteArrayList<>();
        Semaphore gate = new Semaphore(0);
        gpu.behaviour = (run, batch, watch) -> {
            order.add(((int[]) batch.columns().get(0).piece(0))[0]);
            gate.acquire();
        };
        try (Rig rig = new Rig(Backend.GPU, gpu)) {
            Rig.Client bulk = rig.open();
            IntStream.range(0, 50).forEach(value -> bulk.submit(Plans.one(value)));
            Rig.await(() -> order.size() == 3);
            rig.open().submit(Plans.one(-1));
            assertThat(rig.stats().queuedBatches()).isEqualTo(48);

            for (int started = 4; started <= 5; started++) {
                int expected = started;
                gate.release();
                Rig.await(() -> order.size() == expected);
            }
            assertThat(order.subList(3, 5)).containsExactly(3, -1);
            gate.release(100);
        }
    }

    @Test
    void oneStreamUsesEveryDevice() {
        FakeDevice second = new FakeDevice(1, Kind.GPU);
        CompletableFuture<Void> gate = gpu.holdRuns(run -> true, held);
        second.behaviour = gpu.behaviour;
        try (Rig rig = new Rig(Backend.GPU, gpu, second)) {
            Rig.get(rig.scheduler.warmUp(Plans.DOUBLING, Tuning.defaults()));
            Rig.Client client = rig.open();
            IntStream.range(0, rig.sizes().concurrency()).forEach(value -> client.submit(Plans.one(value)));

            Rig.await(() -> held.get() == 6);
            assertThat(second.runs).hasValue(3);
            gate.complete(null);
        }
    }

    @Test
    void closingAChannelDropsWhatHasNotStarted() {
        CompletableFuture<Void> gate = gpu.holdRuns(run -> true, held);
        List<CompletableFuture<Engine.Outcome>> outcomes = new ArrayList<>();
        try (Rig rig = new Rig(Backend.GPU, gpu)) {
            Rig.Client client = rig.open();
            IntStream.range(0, 10).forEach(value -> outcomes.add(client.submit(Plans.one(value))));
            Rig.await(() -> held.get() == 3);
            client.channel.close();
            client.channel.close();
            gate.complete(null);

            rig.open().expectDoubled(4);
        }
        assertThat(gpu.runs).hasValue(4);
        assertThat(outcomes).noneMatch(CompletableFuture::isDone);
    }

    @Test
    void aBuildHoldsUpNoOtherStream() {
        CompletableFuture<Void> slow = new CompletableFuture<>();
        try (Rig rig = new Rig(Backend.GPU, gpu)) {
            rig.open().expectDoubled(1);
            gpu.build = () -> slow;
            Rig.Client cold = rig.open(Plans.ints(new Stage.Map(Plans.times(3))));
            List<CompletableFuture<Engine.Outcome>> waiting = IntStream.range(0, 5)
                    .mapToObj(i -> cold.submit(Plans.one(5)))
                    .toList();

            rig.open().expectDoubled(2);
            assertThat(rig.stats().queuedBatches()).isEqualTo(5);
            slow.complete(null);
            waiting.forEach(
                    outcome -> assertThat(Plans.arrays(Rig.get(outcome))).containsExactly((Object) new int[] {15}));
            assertThat(gpu.builds).hasValue(2);
        }
    }

    @Test
    void channelsOfOneKindWaitForTheSameBuild() {
        CompletableFuture<Void> slow = new CompletableFuture<>();
        gpu.build = () -> slow;
        try (Rig rig = new Rig(Backend.GPU, gpu)) {
            Rig.Client first = rig.open();
            first.submit(Plans.one(1));
            CompletableFuture<Engine.Outcome> second = rig.open().submit(Plans.one(2));
            first.channel.close();
            slow.complete(null);

            Rig.assertDoubled(second, 2);
            assertThat(gpu.builds).hasValue(1);
        }
    }

    @Test
    void aNonBlockingThreadNeverCallsTheDevice() {
        List<Boolean> nonBlocking = new CopyOnWriteArrayList<>();
        gpu.build = () -> CompletableFuture.completedFuture(nonBlocking.add(Schedulers.isInNonBlockingThread()));
        try (Rig rig = new Rig(Backend.GPU, gpu)) {
            Mono<Engine.Outcome> outcome = Mono.fromFuture(() -> rig.open().submit(Plans.one(3)));
            Rig.assertDoubled(outcome.subscribeOn(Schedulers.parallel()).toFuture(), 3);

            assertThat(nonBlocking).containsExactly(false);
        }
    }

    @Test
    void autoStartsOnTheJvmWhileTheKernelBuilds() {
        CompletableFuture<Void> slow = new CompletableFuture<>();
        gpu.build = () -> slow;
        try (Rig rig = new Rig(Backend.AUTO, gpu)) {
            Rig.Client client = rig.open();
            client.run(Plans.large());
            assertThat(rig.stats().jvmBatches()).isEqualTo(1);

            slow.complete(null);
            client.run(Plans.large());
            rig.open(Plans.ints(new Stage.Map(Plans.times(2)))).run(Plans.large());
            assertThat(rig.stats().deviceBatches()).isEqualTo(2);
            assertThat(gpu.builds).hasValue(1);
        }
    }

    @Test
    void autoBuildsNothingForTinyBatches() {
        try (Rig rig = new Rig(Backend.AUTO, gpu)) {
            Rig.Client client = rig.open();
            IntStream.range(0, 100).forEach(client::expectDoubled);

            assertThat(rig.stats().jvmBatches()).isEqualTo(100);
            assertThat(gpu.builds).hasValue(0);
        }
    }

    @Test
    void aWarmPlanStartsOnTheDevice() {
        try (Rig rig = new Rig(Backend.AUTO, gpu)) {
            Rig.get(rig.scheduler.warmUp(Plans.DOUBLING, Tuning.defaults()));
            rig.open().run(Plans.large());

            assertThat(rig.stats().deviceBatches()).isEqualTo(1);
        }
    }

    @Test
    void sizesBatchesByDeviceAndMemoryLimit() {
        assertThat(batchSize(Long.MAX_VALUE)).isEqualTo(1 << 17);
        assertThat(batchSize(Long.MAX_VALUE, new FakeDevice(0, Kind.CPU))).isEqualTo(1 << 17);
        assertThat(batchSize(Long.MAX_VALUE, new FakeDevice(0, Kind.GPU))).isEqualTo(1 << 17);
        assertThat(batchSize(1 << 20, new FakeDevice(0, Kind.GPU))).isEqualTo(4096);
        assertThat(batchSize(1, new FakeDevice(0, Kind.GPU))).isEqualTo(1);
    }

    @Test
    void remembersProfilesByCodeAndForgetsTheOldest() {
        Profile.Cache profiles = new Profile.Cache(List.of());
        Profile first = profiles.of(Plans.ints(Plans.dropping(1)), Tuning.defaults());
        assertThat(profiles.of(Plans.ints(Plans.dropping(2)), Tuning.defaults()))
                .isSameAs(first);

        for (int factor = 2; factor < Profile.Cache.CAPACITY + 2; factor++) {
            profiles.of(Plans.ints(new Stage.Map(Plans.times(factor))), Tuning.defaults());
        }
        assertThat(profiles.of(Plans.ints(Plans.dropping(1)), Tuning.defaults()))
                .isNotSameAs(first);
    }

    @Test
    void idleThreadsEndAndPoolsAreTrimmed() {
        long hour = Duration.ofHours(1).toNanos();
        Setup.Timing brief = new Setup.Timing(
                System::nanoTime, hour, hour, Duration.ofMillis(10).toNanos());
        try (Rig rig = new Rig(Backend.GPU, Rig.JVM, Long.MAX_VALUE, brief, gpu)) {
            // On a busy machine a worker this brief can come and go between two rounds of the watchdog's.
            gpu.behaviour = (run, batch, watch) -> rig.patrol();
            Rig.Client client = rig.open();
            for (int round = 0; round < 5; round++) {
                int trims = gpu.trims.get();
                client.expectDoubled(round);
                Rig.await(() -> gpu.openRunners.get() == 0 && gpu.trims.get() >= trims + 2);
            }
            Rig.await(() -> Thread.getAllStackTraces().keySet().stream()
                    .noneMatch(thread -> thread.getName().equals("gpuflux-device-0")));
        }
    }

    private static int batchSize(long memoryLimit, FakeDevice... devices) {
        try (Rig rig = new Rig(Backend.AUTO, Rig.JVM, memoryLimit, null, devices)) {
            return rig.sizes().preferredRows();
        }
    }
}
