package io.gpuflux.scheduler.internal.dispatch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gpuflux.scheduler.Backend;
import io.gpuflux.scheduler.DeviceInfo.Kind;
import io.gpuflux.scheduler.Tuning;
import io.gpuflux.scheduler.internal.backend.Device;
import java.time.Duration;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Compiling is not a hung device, and holds up nothing that does not need it. */
class CompilingTest {
    private final FakeDevice cpu = new FakeDevice(0, Kind.CPU);
    private final AtomicInteger held = new AtomicInteger();
    private final Queue<CompletableFuture<Device.Code>> builds = new ConcurrentLinkedQueue<>();

    @AutoClose
    private final LogCapture log = new LogCapture();

    @Test
    void aLaunchThatCompilesHasABuildsTime() {
        CompletableFuture<Void> gate = cpu.holdRuns(run -> run == 0, held);
        cpu.nanosSinceCompiling = 0;
        try (Rig rig = new Rig(Backend.OPENCL, cpu)) {
            CompletableFuture<Engine.Outcome> outcome = rig.open().submit(Plans.one(1));
            Rig.await(() -> held.get() == 1);

            rig.pass(Rig.TIMEOUT);
            assertThat(rig.stats().deviceFailures()).isZero();

            rig.pass(Rig.BUILD_TIMEOUT);
            assertThat(rig.stats().setAsides()).isOne();
            gate.complete(null);
            Rig.assertDoubled(outcome, 1);
        }
    }

    @Test
    void underAutoTheJvmTakesOverFromALaunchThatCompilesAndTheDeviceIsUsedAfterwards() {
        CompletableFuture<Void> gate = cpu.holdRuns(run -> run == 0, held);
        cpu.nanosSinceCompiling = 0;
        try (Rig rig = new Rig(Backend.AUTO, cpu)) {
            Rig.get(rig.scheduler.warmUp(Plans.DOUBLING, Tuning.defaults()));
            Rig.Client client = rig.open();
            CompletableFuture<Engine.Outcome> first = client.submit(Plans.large());
            Rig.await(() -> held.get() == 1);

            rig.pass(Duration.ofNanos(WorkerPool.HELD_UP_NANOS));
            assertThat(Rig.get(first).error()).isNull();
            assertThat(client.run(Plans.large()).error()).isNull();
            assertThat(rig.stats().jvmBatches()).isEqualTo(2);

            cpu.nanosSinceCompiling = Long.MAX_VALUE;
            gate.complete(null);
            Rig.await(() -> cpu.refusedAnswers.get() == 1);
            rig.patrol();
            client.run(Plans.large());

            assertThat(rig.stats().deviceBatches()).isOne();
            assertThat(rig.stats().deviceFailures()).isZero();
        }
    }

    @Test
    void firstRunsLeaveAWorkerForAWarmStream() {
        try (Rig rig = new Rig(Backend.OPENCL, cpu)) {
            Rig.Client warm = rig.open();
            warm.expectDoubled(1);
            CompletableFuture<Void> gate = holdLargeBatches();
            List<CompletableFuture<Engine.Outcome>> cold = IntStream.range(1, 6)
                    .mapToObj(kind -> rig.open(Plans.DOUBLING, distinct(kind)).submit(Plans.large()))
                    .toList();
            Rig.await(() -> held.get() > 0);

            warm.expectDoubled(2);

            gate.complete(null);
            cold.forEach(outcome -> assertThat(Rig.get(outcome).error()).isNull());
        }
    }

    @Test
    void theyLeaveItEvenWhileNoWarmStreamIsOpen() {
        try (Rig rig = new Rig(Backend.OPENCL, cpu)) {
            Rig.Client request = rig.open();
            request.expectDoubled(1);
            request.channel.close();
            CompletableFuture<Void> gate = holdLargeBatches();
            List<CompletableFuture<Engine.Outcome>> cold = IntStream.range(1, 6)
                    .mapToObj(kind -> rig.open(Plans.DOUBLING, distinct(kind)).submit(Plans.large()))
                    .toList();
            Rig.await(() -> held.get() > 0);
            // The test asks for a batch as the other worker would, so that it need not wait for that one to look.
            Job taken = rig.scheduler.monitor.call(
                    coordinator -> coordinator.pool(cpu).nextJob());
            assertThat(taken).isNull();
            assertThat(rig.stats().queuedBatches()).isEqualTo(4);

            rig.open().expectDoubled(2);

            gate.complete(null);
            cold.forEach(outcome -> assertThat(Rig.get(outcome).error()).isNull());
        }
    }

    @Test
    void codeThatTheDeviceDroppedIsBuiltAgainWithNoWorkerWaitingAndIsColdAgain() {
        AtomicBoolean dropped = new AtomicBoolean();
        cpu.build = () -> CompletableFuture.<Device.Code>completedFuture(dropped::get);
        try (Rig rig = new Rig(Backend.OPENCL, cpu)) {
            Rig.Client client = rig.open();
            client.expectDoubled(1);
            cpu.build = () -> CompletableFuture.completedFuture(null);
            Rig.Client warm = rig.open(Plans.DOUBLING, distinct(1));
            warm.expectDoubled(2);
            holdBuilds();
            dropped.set(true);

            List<CompletableFuture<Engine.Outcome>> outcomes =
                    List.of(client.submit(Plans.large()), client.submit(Plans.large()));
            assertThat(builds).hasSize(1);
            assertThat(rig.stats().queuedBatches()).isEqualTo(2);
            assertThat(cpu.runs).hasValue(2);

            CompletableFuture<Void> gate = holdLargeBatches();
            builds.remove().complete(() -> false);
            Rig.await(() -> held.get() > 0);
            warm.expectDoubled(3);
            assertThat(held).hasValue(1);

            gate.complete(null);
            outcomes.forEach(outcome -> assertThat(Rig.get(outcome).error()).isNull());
        }
    }

    @Test
    void underAutoTheJvmRunsWhatTheDeviceDropped() {
        AtomicBoolean dropped = new AtomicBoolean();
        cpu.build = () -> CompletableFuture.<Device.Code>completedFuture(dropped::get);
        try (Rig rig = new Rig(Backend.AUTO, cpu)) {
            Rig.get(rig.scheduler.warmUp(Plans.DOUBLING, Tuning.defaults()));
            holdBuilds();
            dropped.set(true);

            assertThat(rig.open().run(Plans.large()).error()).isNull();

            assertThat(rig.stats()).extracting("jvmBatches", "deviceBatches").containsExactly(1L, 0L);
            assertThat(builds).hasSize(1);
        }
    }

    @Test
    void buildsAreBoundedAndThoseBeyondTheLimitWaitTheirTurn() {
        holdBuilds();
        try (Rig rig = new Rig(Backend.OPENCL, cpu)) {
            List<CompletableFuture<Engine.Outcome>> outcomes = IntStream.rangeClosed(1, BuildTable.MOST_BUILDS + 3)
                    .mapToObj(kind -> rig.open(Plans.DOUBLING, distinct(kind)).submit(Plans.one(1)))
                    .toList();
            assertThat(builds).hasSize(BuildTable.MOST_BUILDS);
            assertThatThrownBy(() -> Rig.get(rig.scheduler.warmUp(Plans.DOUBLING, Tuning.defaults())))
                    .hasCauseInstanceOf(RejectedExecutionException.class);

            while (!builds.isEmpty()) {
                builds.remove().complete(null);
            }

            outcomes.forEach(outcome -> Rig.assertDoubled(outcome, 1));
        }
    }

    @Test
    void waitingBehindOtherBuildsDoesNotCountAgainstABuildsTime() {
        holdBuilds();
        try (Rig rig = new Rig(Backend.OPENCL, cpu)) {
            List<CompletableFuture<?>> warmUps = IntStream.rangeClosed(1, 4)
                    .<CompletableFuture<?>>mapToObj(kind -> rig.scheduler.warmUp(Plans.DOUBLING, distinct(kind)))
                    .toList();
            while (!builds.isEmpty()) {
                rig.pass(Rig.BUILD_TIMEOUT.dividedBy(2));
                builds.remove().complete(null);
            }

            warmUps.forEach(Rig::get);
            assertThat(rig.stats().deviceFailures()).isZero();
        }
    }

    @Test
    void behindABuildThatHangsEachWaitsForItsOwnTimeAndNoLonger() {
        holdBuilds();
        try (Rig rig = new Rig(Backend.OPENCL, cpu)) {
            CompletableFuture<?> hung = rig.scheduler.warmUp(Plans.DOUBLING, distinct(1));
            rig.pass(Rig.BUILD_TIMEOUT.dividedBy(2));
            CompletableFuture<?> behind = rig.scheduler.warmUp(Plans.DOUBLING, distinct(2));

            rig.pass(Rig.BUILD_TIMEOUT.dividedBy(2));
            assertThatThrownBy(() -> Rig.get(hung)).hasMessageContaining("did not end");
            assertThat(rig.stats().deviceFailures()).isOne();

            rig.pass(Rig.BUILD_TIMEOUT.dividedBy(2));
            assertThatThrownBy(() -> Rig.get(behind)).hasMessageContaining("did not end");
        }
    }

    private CompletableFuture<Void> holdLargeBatches() {
        CompletableFuture<Void> gate = new CompletableFuture<>();
        cpu.behaviour = (run, batch, watch) -> {
            if (batch.size() > 1) {
                held.incrementAndGet();
                gate.join();
            }
        };
        return gate;
    }

    private void holdBuilds() {
        cpu.build = () -> {
            CompletableFuture<Device.Code> build = new CompletableFuture<>();
            builds.add(build);
            return build;
        };
    }

    /** Each tuning is built apart, as a pipeline of its own would be. */
    private static Tuning distinct(int kind) {
        return Tuning.defaults().withItemsPerWorkItem(kind);
    }
}
