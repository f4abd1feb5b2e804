package io.gpuflux.scheduler.internal.dispatch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gpuflux.scheduler.Backend;
import io.gpuflux.scheduler.DeviceInfo.Kind;
import io.gpuflux.scheduler.Tuning;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

class DisposalTest {
    private static final int RACES = 3000;

    private final FakeDevice gpu = new FakeDevice(0, Kind.GPU);
    private final AtomicInteger held = new AtomicInteger();
    private final Random shuffler = new Random(1);

    @AutoClose("shutdownNow")
    private final ExecutorService racers = Executors.newFixedThreadPool(3);

    @AutoClose
    private final LogCapture log = new LogCapture();

    @Test
    void disposeFailsChannelsAtOnceAndFreesDevicesAfterTheirWorkers() {
        CompletableFuture<Void> gate = gpu.holdRuns(run -> true, held);
        CompletableFuture<Engine.Outcome> outcome;
        try (Rig rig = new Rig(Backend.GPU, gpu)) {
            Rig.Client client = rig.open();
            outcome = client.submit(Plans.one(1));
            Rig.await(() -> held.get() == 1);
            rig.scheduler.dispose();
            rig.scheduler.dispose();

            assertThat(client.disposals).singleElement().isInstanceOf(RejectedExecutionException.class);
            assertThat(rig.scheduler.isDisposed()).isTrue();
            assertThatThrownBy(rig::open).isInstanceOf(RejectedExecutionException.class);
            assertThat(gpu.closes).hasValue(0);
            gate.complete(null);
        }
        assertThat(outcome).isNotDone();
    }

    @Test
    void closeWaitsUntilAllIsFreed() {
        Rig rig = new Rig(Backend.GPU, gpu);
        rig.open().expectDoubled(1);
        rig.scheduler.close();

        assertThat(gpu.closes).hasValue(1);
        assertThat(gpu.openRunners).hasValue(0);
    }

    @Test
    void closeDoesNotWaitOnANonBlockingThread() {
        CompletableFuture<Void> gate = gpu.holdRuns(run -> true, held);
        try (Rig rig = new Rig(Backend.GPU, gpu)) {
            rig.open().submit(Plans.one(1));
            Rig.await(() -> held.get() == 1);
            Mono.fromRunnable(rig.scheduler::close)
                    .subscribeOn(Schedulers.parallel())
                    .block();
            gate.complete(null);
        }
        assertThat(log.messages()).as("no warning of a wait that ran out").isEmpty();
    }

    @Test
    void aStuckWorkerDoesNotKeepTheRestFromBeingFreed() {
        CompletableFuture<Void> gate = gpu.holdRuns(run -> true, held);
        try (Rig rig = new Rig(Backend.GPU, gpu)) {
            rig.open().submit(Plans.one(1));
            Rig.await(() -> held.get() == 1);
            rig.scheduler.dispose();
            rig.pass(Rig.TIMEOUT);

            Rig.await(() -> gpu.closes.get() == 1);
            gate.complete(null);
        }
    }

    @Test
    void gracefulDisposalFinishesAcceptedWork() {
        try (Rig rig = new Rig(Backend.GPU, gpu)) {
            Rig.Client client = rig.open();
            Mono<Void> disposal = rig.scheduler.disposeGracefully();
            assertThat(rig.toldToFinish).isEmpty();
            disposal.subscribe().dispose();
            CompletableFuture<Void> freed = disposal.toFuture();

            assertThat(rig.toldToFinish).containsExactly(client);
            assertThatThrownBy(rig::open).isInstanceOf(RejectedExecutionException.class);
            client.expectDoubled(5);
            assertThat(freed).isNotDone();
            client.channel.close();
            Rig.get(freed);
            assertThat(gpu.closes).hasValue(1);
            assertThat(client.disposals).isEmpty();
        }
    }

    @Test
    void aStreamThatChangesItsPlanKeepsItsTurnAndMayChangeItUntilItHasEnded() {
        try (Rig rig = new Rig(Backend.GPU, gpu)) {
            Engine.Binding binding = rig.scheduler.bind(Plans.DOUBLING, Tuning.defaults());
            Rig.Client older = rig.open();
            Rig.Client younger = rig.open();
            Engine.Channel second = binding.openInPlaceOf(older.channel);
            older.channel.close();

            CompletableFuture<Void> freed = rig.scheduler.disposeGracefully().toFuture();
            assertThat(rig.toldToFinish).containsExactly(older, younger);

            Engine.Channel third = binding.openInPlaceOf(second);
            second.close();
            younger.channel.close();
            assertThat(rig.scheduler.monitor.call(Coordinator::isDisposed)).isFalse();
            third.close();
            Rig.get(freed);
            assertThatThrownBy(() -> binding.openInPlaceOf(third)).isInstanceOf(RejectedExecutionException.class);
        }
    }

    @Test
    void disposeCutsAGracefulDisposalAndAWarmUpShort() {
        gpu.build = CompletableFuture::new;
        try (Rig rig = new Rig(Backend.GPU, gpu)) {
            Rig.Client client = rig.open();
            client.submit(Plans.one(1));
            CompletableFuture<?> warmUp = rig.scheduler.warmUp(Plans.DOUBLING, Tuning.defaults());
            CompletableFuture<Void> freed = rig.scheduler.disposeGracefully().toFuture();
            rig.scheduler.dispose();

            Rig.get(freed);
            assertThat(client.disposals).hasSize(1);
            assertThatThrownBy(() -> Rig.get(warmUp)).hasCauseInstanceOf(RejectedExecutionException.class);
        }
    }

    @Test
    void submitRacesWithClose() {
        try (Rig rig = new Rig(Backend.GPU, gpu)) {
            Rig.Client steady = rig.open();
            for (int round = 0; round < 5 * RACES; round++) {
                Rig.Client client = rig.open();
                race(() -> client.submit(Plans.one(1)), client.channel::close, () -> steady.expectDoubled(7));
            }
            assertThat(rig.stats().queuedBatches()).isZero();
        }
    }

    @Test
    void openAndSubmitRaceWithDispose() {
        for (int round = 0; round < RACES; round++) {
            try (Rig rig = new Rig(Backend.GPU, new FakeDevice(0, Kind.GPU))) {
                List<Rig.Client> opened = new CopyOnWriteArrayList<>();
                Runnable stream = () -> {
                    try {
                        opened.add(rig.open());
                        opened.get(0).submit(Plans.one(1));
                    } catch (RejectedExecutionException refused) {
                        assertThat(opened).isEmpty();
                    }
                };
                race(stream, rig.scheduler::dispose, rig.scheduler::dispose);

                opened.forEach(client -> assertThat(client.disposals).hasSize(1));
            }
        }
    }

    @Test
    void closeRacesWithGracefulDisposal() {
        for (int round = 0; round < RACES; round++) {
            try (Rig rig = new Rig(Backend.GPU, new FakeDevice(0, Kind.GPU))) {
                Rig.Client client = rig.open();
                Runnable stream = () -> {
                    client.expectDoubled(1);
                    client.channel.close();
                };
                race(stream, () -> rig.scheduler.disposeGracefully().block());

                assertThat(client.disposals).isEmpty();
            }
        }
    }

    @Test
    void submitRacesWithAWorkerEndingForIdleness() {
        long hour = Duration.ofHours(1).toNanos();
        Setup.Timing restless = new Setup.Timing(System::nanoTime, hour, hour, 5_000);
        try (Rig rig = new Rig(Backend.GPU, Rig.JVM, Long.MAX_VALUE, restless, gpu)) {
            Rig.Client client = rig.open();
            IntStream.range(0, RACES).forEach(client::expectDoubled);
        }
    }

    /** The order in which the racers are let go changes, since on few cores it mostly decides who wins. */
    private void race(Runnable... tasks) {
        List<Runnable> order = new ArrayList<>(List.of(tasks));
        Collections.shuffle(order, shuffler);
        Rig.get(CompletableFuture.allOf(order.stream()
                .map(task -> CompletableFuture.runAsync(task, racers))
                .toArray(CompletableFuture<?>[]::new)));
    }
}
