package io.gpuflux.scheduler.internal.dispatch;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuflux.scheduler.Backend;
import io.gpuflux.scheduler.SchedulerStats;
import io.gpuflux.scheduler.Tuning;
import io.gpuflux.scheduler.internal.backend.FallbackDevice;
import io.gpuflux.scheduler.internal.jvm.JvmDevice;
import io.gpuflux.scheduler.internal.math.MathLibrary;
import io.gpuflux.scheduler.internal.plan.Batch;
import io.gpuflux.scheduler.internal.plan.Batches;
import io.gpuflux.scheduler.internal.plan.Plan;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/** A scheduler on fake devices and a clock that only the test moves. Closing it checks that all was freed. */
public final class Rig implements AutoCloseable {
    static final FallbackDevice JVM = new JvmDevice(2);
    static final Duration TIMEOUT = Duration.ofHours(1);
    static final Duration BUILD_TIMEOUT = Duration.ofHours(2);
    static final Duration IDLE = Duration.ofDays(30);
    private static final int PATIENCE_SECONDS = 60;

    public final Dispatcher scheduler;
    private final AtomicLong clock = new AtomicLong(Long.MAX_VALUE - 1000);
    private final AtomicInteger repeats = new AtomicInteger();
    private final List<FakeDevice> devices;

    public Rig(Backend backend, FakeDevice... devices) {
        this(backend, JVM, Long.MAX_VALUE, null, devices);
    }

    Rig(Backend backend, FallbackDevice jvm, long memoryLimit, Setup.Timing timing, FakeDevice... devices) {
        this.devices = List.of(devices);
        Setup.Timing manual = new Setup.Timing(clock::get, TIMEOUT.toNanos(), BUILD_TIMEOUT.toNanos(), IDLE.toNanos());
        scheduler = new Dispatcher(new Setup(
                backend,
                MathLibrary.PORTABLE,
                List.of(devices),
                Map.of(),
                List.of(),
                jvm,
                memoryLimit,
                timing == null ? manual : timing));
    }

    /** The clients that a graceful disposal has told, in its order. */
    final List<Client> toldToFinish = new CopyOnWriteArrayList<>();

    /** A channel, and what it was told. */
    public final class Client implements Engine.Listener {
        final List<RuntimeException> disposals = new CopyOnWriteArrayList<>();
        final Engine.Channel channel;

        private final Plan plan;

        Client(Plan plan, Tuning tuning) {
            this.plan = plan;
            channel = scheduler.bind(plan, tuning).open(this);
        }

        CompletableFuture<Engine.Outcome> submit(Batch batch) {
            CompletableFuture<Engine.Outcome> outcome = new CompletableFuture<>();
            channel.submit(Batches.bound(plan, batch), done -> {
                if (!outcome.complete(done)) {
                    repeats.incrementAndGet();
                }
            });
            return outcome;
        }

        Engine.Outcome run(Batch batch) {
            return get(submit(batch));
        }

        /** Runs a batch of the doubling plan, and checks the answer. */
        public void expectDoubled(int value) {
            assertDoubled(submit(Plans.one(value)), value);
        }

        @Override
        public void onShutdown() {
            toldToFinish.add(this);
        }

        @Override
        public void onDisposed(RuntimeException reason) {
            disposals.add(reason);
        }
    }

    public Client open() {
        return open(Plans.DOUBLING);
    }

    Client open(Plan plan) {
        return open(plan, Tuning.defaults());
    }

    Client open(Plan plan, Tuning tuning) {
        return new Client(plan, tuning);
    }

    Engine.Sizes sizes() {
        return scheduler.bind(Plans.DOUBLING, Tuning.defaults()).sizes();
    }

    SchedulerStats stats() {
        return scheduler.stats();
    }

    /** Moves the clock just past a duration, and lets the watchdog see it. */
    void pass(Duration duration) {
        clock.addAndGet(duration.toNanos() + 1);
        patrol();
    }

    void patrol() {
        scheduler.monitor.update(Coordinator::patrol);
    }

    static void assertDoubled(CompletableFuture<Engine.Outcome> pending, int value) {
        Engine.Outcome outcome = get(pending);
        assertThat(outcome.error()).isNull();
        assertThat(Plans.arrays(outcome)).containsExactly((Object) new int[] {2 * value});
    }

    static <T> T get(CompletableFuture<T> future) {
        return future.copy().orTimeout(PATIENCE_SECONDS, TimeUnit.SECONDS).join();
    }

    static void await(BooleanSupplier condition) {
        long start = System.nanoTime();
        while (!condition.getAsBoolean()) {
            assertThat(Duration.ofNanos(System.nanoTime() - start)).isLessThan(Duration.ofSeconds(PATIENCE_SECONDS));
            LockSupport.parkNanos(100_000);
        }
    }

    @Override
    public void close() {
        scheduler.dispose();
        get(scheduler.disposeGracefully().toFuture());
        for (FakeDevice device : devices) {
            assertThat(device.closes).hasValue(1);
            await(() -> device.openRunners.get() == 0);
        }
        assertThat(repeats).as("outcomes given twice").hasValue(0);
        assertThat(stats().queuedBatches()).isZero();
    }
}
