package io.gpuflux.production;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuflux.GpuOperators;
import io.gpuflux.scheduler.Backend;
import io.gpuflux.scheduler.GpuScheduler;
import io.gpuflux.scheduler.SchedulerStats;
import io.gpuflux.scheduler.internal.device.runtime.WatchedDriver;
import io.gpuflux.scheduler.internal.dispatch.Dispatcher;
import io.gpuflux.scheduler.internal.dispatch.Setup;
import io.gpuflux.scheduler.internal.setup.SchedulerBuilder;
import io.gpuflux.testing.SharedSchedulers;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.logging.Logger;

/**
 * A scheduler on two watched devices, whose clock moves only when told to. Closing it checks that every handle was
 * released, once, and never used afterwards.
 */
final class TwoDevices implements AutoCloseable {
    /** Short, because the watchdog looks four times in each, by the real clock. */
    static final Duration DEVICE_TIMEOUT = Duration.ofMillis(20);

    static final Duration IDLE = Duration.ofSeconds(30);

    /** Loading a binary takes a fiftieth of the time of a build, and these tests make hundreds of schedulers. */
    private static final Path KERNELS = Path.of("target", "two-devices-kernels");

    private static final Logger LOGGER = Logger.getLogger(GpuScheduler.class.getName());

    /** What the scheduler has logged, which is kept off the console. */
    final Queue<String> log = new ConcurrentLinkedQueue<>();

    final WatchedDriver driver;
    final GpuScheduler scheduler;
    private final AtomicLong clock = new AtomicLong();

    TwoDevices(Pose pose) {
        this(pose, builder -> {});
    }

    TwoDevices(Pose pose, Consumer<SchedulerBuilder> settings) {
        this(pose, new SchedulerBuilder().kernelCache(KERNELS), settings);
    }

    /** For kernels that no other test runs, whose binaries are not worth fetching. */
    static TwoDevices uncached(Pose pose, Consumer<SchedulerBuilder> settings) {
        return new TwoDevices(pose, new SchedulerBuilder().noKernelCache(), settings);
    }

    private TwoDevices(Pose pose, SchedulerBuilder builder, Consumer<SchedulerBuilder> settings) {
        SharedSchedulers.requireOpenCl();
        LOGGER.setFilter(entry -> {
            log.add(entry.getMessage());
            return false;
        });
        driver = new WatchedDriver(pose.twoDevices());
        builder.driver(driver::driver)
                .timing(new Setup.Timing(
                        clock::get, DEVICE_TIMEOUT.toNanos(), Duration.ofDays(1).toNanos(), IDLE.toNanos()))
                .backend(Backend.OPENCL)
                .devices(device -> true);
        settings.accept(builder);
        scheduler = builder.build();
    }

    GpuOperators operators() {
        return GpuOperators.on(scheduler);
    }

    SchedulerStats stats() {
        return scheduler.stats();
    }

    long batchesOn(int device) {
        return ((Dispatcher) scheduler).stats(scheduler.devices().get(device)).deviceBatches();
    }

    void advance(Duration time) {
        clock.addAndGet(time.toNanos());
    }

    @Override
    public void close() {
        scheduler.close();
        LOGGER.setFilter(null);
        try {
            Await.until("all is released", () -> driver.liveHandles().isEmpty() && stats().bytesAllocated() == 0);
        } finally {
            assertThat(driver.liveHandles()).as("handles never released").isEmpty();
        }
        assertThat(driver.misuses()).as("uses of released handles").isEmpty();
        assertThat(stats().bytesInUse()).as("bytes in use").isZero();
    }
}
