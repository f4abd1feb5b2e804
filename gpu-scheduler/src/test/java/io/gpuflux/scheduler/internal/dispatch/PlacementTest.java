package io.gpuflux.scheduler.internal.dispatch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gpuflux.scheduler.Backend;
import io.gpuflux.scheduler.DeviceException;
import io.gpuflux.scheduler.DeviceInfo.Kind;
import io.gpuflux.scheduler.Tuning;
import io.gpuflux.scheduler.internal.backend.FallbackDevice;
import io.gpuflux.scheduler.internal.backend.FallbackDevice.DirectRunner;
import io.gpuflux.scheduler.internal.backend.UnfitException;
import io.gpuflux.scheduler.internal.jvm.JvmDevice;
import io.gpuflux.scheduler.internal.math.MathLibrary;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Which devices get a plan, with how many workers, and in batches of what size. */
class PlacementTest {
    private final FakeDevice gpu = new FakeDevice(0, Kind.GPU);

    @Test
    void aGpuThatIsOnlyListedChangesNoSize() {
        gpu.cores = 16;
        try (Rig alone = new Rig(Backend.AUTO, new JvmDevice(16), Long.MAX_VALUE, null);
                Rig beside = new Rig(Backend.AUTO, new JvmDevice(16), Long.MAX_VALUE, null, gpu)) {
            assertThat(beside.sizes()).isEqualTo(alone.sizes());
            assertThat(beside.sizes().concurrency()).isGreaterThan(16);
        }
    }

    @Test
    void theMemoryLimitLeavesBatchesAloneThatNoDeviceCanRun() {
        FakeDevice inexact = new FakeDevice(0, Kind.GPU);
        inexact.inexact = "it has no doubles";
        gpu.refusal = new UnfitException(new DeviceException("one batch needs more than the limit"));
        try (Rig jvm = new Rig(Backend.JVM, Rig.JVM, 4096, null);
                Rig besideInexact = new Rig(Backend.AUTO, Rig.JVM, 4096, null, inexact);
                Rig besideTooSmall = new Rig(Backend.AUTO, Rig.JVM, 4096, null, gpu)) {
            assertThat(List.of(jvm, besideInexact, besideTooSmall))
                    .extracting(rig -> rig.sizes().preferredRows())
                    .containsExactly(1 << 17, 1 << 17, 1 << 17);
        }
    }

    @Test
    void norDoesItShrinkThemBesideADormantCpu() {
        FakeDevice cpu = new FakeDevice(0, Kind.CPU);
        try (Dispatcher scheduler = new Dispatcher(new Setup(
                Backend.AUTO,
                MathLibrary.PORTABLE,
                List.of(cpu),
                Map.of(cpu.info(), "it is dormant"),
                List.of(),
                Rig.JVM,
                4096,
                Setup.Timing.of(Rig.TIMEOUT)))) {
            assertThat(scheduler.bind(Plans.DOUBLING, Tuning.defaults()).sizes().preferredRows())
                    .isEqualTo(1 << 17);
        }
    }

    @Test
    void batchesGrowWhileTheGpuOutrunsTheJvm() {
        AtomicLong clock = new AtomicLong();
        AtomicLong gpuNanos = new AtomicLong(100_000);
        gpu.behaviour = (run, batch, watch) -> clock.addAndGet(gpuNanos.get());
        long never = Duration.ofDays(1).toNanos();
        Setup.Timing timing = new Setup.Timing(clock::get, never, never, never);
        try (Rig rig = new Rig(Backend.AUTO, jvmThat(() -> clock.addAndGet(1_000_000)), Long.MAX_VALUE, timing, gpu)) {
            Rig.get(rig.scheduler.warmUp(Plans.DOUBLING, Tuning.defaults()));
            Rig.Client client = rig.open();
            assertThat(rig.sizes().preferredRows()).isEqualTo(1 << 17);

            IntStream.range(0, 20).forEach(batch -> client.run(Plans.large()));
            assertThat(rig.sizes().preferredRows()).isEqualTo(1 << 20);

            gpuNanos.set(10_000_000);
            IntStream.range(0, 10).forEach(batch -> client.run(Plans.large()));
            assertThat(rig.sizes().preferredRows()).isEqualTo(1 << 17);
        }
    }

    /** Returns the JVM, with something done before each batch. */
    private static FallbackDevice jvmThat(Runnable beforeEach) {
        return proxy(FallbackDevice.class, (self, method, arguments) -> {
            Object answer = method.invoke(Rig.JVM, arguments);
            return !(answer instanceof DirectRunner runner)
                    ? answer
                    : proxy(DirectRunner.class, (inner, call, given) -> {
                        if (call.getName().equals("run")) {
                            beforeEach.run();
                        }
                        return call.invoke(runner, given);
                    });
        });
    }

    private static <T> T proxy(Class<T> type, InvocationHandler handler) {
        return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, handler));
    }

    @ParameterizedTest
    @CsvSource({"2, 3, 20", "8, 6, 19", "16, 12, 18", "128, 16, 18"})
    void aGpusWorkersGrowWithTheCoresAndShareItsRows(int cores, int workers, int log2Rows) {
        gpu.cores = cores;
        try (Rig rig = new Rig(Backend.GPU, gpu)) {
            assertThat(rig.sizes()).isEqualTo(new Engine.Sizes(1 << log2Rows, Integer.MAX_VALUE, workers + 2));
        }
    }

    @ParameterizedTest
    @CsvSource({"16, , 12", "16, 1, 1", "2, 7, 7"})
    void aStreamHasAsManyWorkersAsItsTuningSays(int cores, Integer asked, int expected) {
        gpu.cores = cores;
        AtomicInteger held = new AtomicInteger();
        CompletableFuture<Void> gate = gpu.holdRuns(run -> true, held);
        Tuning tuning = asked == null ? Tuning.defaults() : Tuning.defaults().withWorkers(asked);
        try (Rig rig = new Rig(Backend.GPU, gpu)) {
            Rig.get(rig.scheduler.warmUp(Plans.DOUBLING, tuning));
            Rig.Client client = rig.open(Plans.DOUBLING, tuning);
            List<CompletableFuture<Engine.Outcome>> outcomes = IntStream.range(0, 20)
                    .mapToObj(i -> client.submit(Plans.one(i)))
                    .toList();
            Rig.await(() -> held.get() >= expected);
            if (expected == 1) {
                // The other workers are free for other streams, and by now have passed over this one's batches.
                gpu.behaviour = FakeDevice.HEALTHY;
                rig.open().expectDoubled(1);
            }
            assertThat(rig.stats().queuedBatches()).isEqualTo(20 - expected);

            gate.complete(null);
            IntStream.range(0, 20).forEach(i -> Rig.assertDoubled(outcomes.get(i), i));
        }
    }

    @Test
    void aPlanStaysOffADeviceThatWouldBeInexact() {
        FakeDevice exact = new FakeDevice(1, Kind.GPU);
        gpu.inexact = "it has no doubles";
        try (Rig rig = new Rig(Backend.GPU, gpu, exact)) {
            Rig.get(rig.scheduler.warmUp(Plans.DOUBLING, Tuning.defaults()));
            IntStream.range(0, 20).forEach(rig.open()::expectDoubled);

            assertThat(gpu.builds).hasValue(0);
            assertThat(exact.runs).hasValue(20);
            assertThat(rig.scheduler.describe(Plans.DOUBLING, Tuning.defaults()))
                    .containsOnlyKeys(exact.info());
        }
    }

    @Test
    void withNoExactDeviceTheErrorGivesTheReason() {
        gpu.inexact = "it has no doubles";
        try (Rig rig = new Rig(Backend.GPU, gpu)) {
            assertThat(rig.open().run(Plans.one(1)).error())
                    .isInstanceOf(DeviceException.class)
                    .hasMessageContainingAll("fake-0", "it has no doubles", "Backend.AUTO");
            assertThatThrownBy(() -> Rig.get(rig.scheduler.warmUp(Plans.DOUBLING, Tuning.defaults())))
                    .hasMessageContaining("it has no doubles");
        }
    }
}
