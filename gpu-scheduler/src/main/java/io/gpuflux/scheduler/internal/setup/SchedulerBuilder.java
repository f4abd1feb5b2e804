package io.gpuflux.scheduler.internal.setup;

import io.gpuflux.scheduler.Backend;
import io.gpuflux.scheduler.DeviceException;
import io.gpuflux.scheduler.DeviceInfo;
import io.gpuflux.scheduler.GpuScheduler;
import io.gpuflux.scheduler.internal.device.runtime.Driver;
import io.gpuflux.scheduler.internal.device.runtime.FoundDevice;
import io.gpuflux.scheduler.internal.dispatch.Dispatcher;
import io.gpuflux.scheduler.internal.dispatch.Setup;
import io.gpuflux.scheduler.internal.jvm.JvmCompiler;
import io.gpuflux.scheduler.internal.jvm.JvmDevice;
import io.gpuflux.scheduler.internal.jvm.codegen.LoopForm;
import io.gpuflux.scheduler.internal.math.MathLibrary;
import java.lang.System.Logger.Level;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** The one implementation of {@link GpuScheduler.Builder}. */
public final class SchedulerBuilder implements GpuScheduler.Builder {
    private static final String CACHE_CONFLICT = "kernelCache and noKernelCache cannot both be set";

    private final Environment environment;
    private @Nullable Backend backend;
    private DeviceChoice.@Nullable Filter filter;
    private @Nullable Long memoryLimit;
    private @Nullable Path cacheDirectory;
    private @Nullable Supplier<Driver> drivers;
    private @Nullable UnaryOperator<List<FoundDevice>> adapter;
    private @Nullable LoopForm loops;
    private boolean diskCache = true;
    private boolean portableMath;
    private Setup.Timing timing = Setup.Timing.of(Duration.ofSeconds(30));

    public SchedulerBuilder() {
        this(Environment.SYSTEM);
    }

    SchedulerBuilder(Environment environment) {
        this.environment = environment;
    }

    @Override
    public SchedulerBuilder backend(Backend backend) {
        this.backend = Objects.requireNonNull(backend, "backend");
        return this;
    }

    @Override
    public SchedulerBuilder portableMath() {
        portableMath = true;
        return this;
    }

    @Override
    public SchedulerBuilder devices(Predicate<DeviceInfo> filter) {
        this.filter = new DeviceChoice.Filter(Objects.requireNonNull(filter, "filter"), "the builder's device filter");
        return this;
    }

    @Override
    public SchedulerBuilder memoryLimit(long bytes) {
        if (bytes <= 0) {
            throw new IllegalArgumentException("memoryLimit must be positive, not " + bytes);
        }
        memoryLimit = bytes;
        return this;
    }

    @Override
    public SchedulerBuilder kernelCache(Path directory) {
        if (!diskCache) {
            throw new IllegalStateException(CACHE_CONFLICT);
        }
        cacheDirectory = Objects.requireNonNull(directory, "directory");
        return this;
    }

    @Override
    public SchedulerBuilder noKernelCache() {
        if (cacheDirectory != null) {
            throw new IllegalStateException(CACHE_CONFLICT);
        }
        diskCache = false;
        return this;
    }

    @Override
    public SchedulerBuilder deviceTimeout(Duration timeout) {
        if (Objects.requireNonNull(timeout, "timeout").isNegative() || timeout.isZero()) {
            throw new IllegalArgumentException("deviceTimeout must be positive, not " + timeout);
        }
        return timing(Setup.Timing.of(timeout));
    }

    /** Replaces the clock and the time limits, so that a test need not wait for them. */
    public SchedulerBuilder timing(Setup.Timing timing) {
        this.timing = timing;
        return this;
    }

    /** Replaces the real driver, so that a test can make its calls fail. */
    public SchedulerBuilder driver(Supplier<Driver> drivers) {
        this.drivers = drivers;
        return this;
    }

    /** Replaces the devices that were found, so that a test can give one the transfers or the limits of another kind. */
    public SchedulerBuilder adapt(UnaryOperator<List<FoundDevice>> devices) {
        this.adapter = devices;
        return this;
    }

    /** Gives the JVM's loops one form, however fast that is, so that a test knows what it ran. */
    public SchedulerBuilder loops(LoopForm form) {
        this.loops = form;
        return this;
    }

    @Override
    public GpuScheduler build() {
        Backend chosen = backend != null ? backend : environment.backend();
        OpenClHardware.Opened hardware = chosen == Backend.JVM ? OpenClHardware.Opened.none(List.of()) : openCl(chosen);
        return new Dispatcher(new Setup(
                chosen,
                chosen == Backend.JVM && !portableMath ? MathLibrary.JAVA : MathLibrary.PORTABLE,
                hardware.devices(),
                hardware.dormant(),
                hardware.skipped(),
                new JvmDevice(
                        Runtime.getRuntime().availableProcessors(),
                        loops == null ? new JvmCompiler() : new JvmCompiler(loops)),
                memoryLimit != null ? memoryLimit : hardware.memoryLimit(),
                timing));
    }

    private OpenClHardware.Opened openCl(Backend chosen) {
        OpenClHardware.Opened hardware = new OpenClHardware(drivers, adapter, memoryLimit, diskCache, cacheDirectory)
                .open(chosen, filter != null ? filter : environment.devices());
        if (hardware.devices().isEmpty()) {
            String reasons = String.join(" ", hardware.skipped());
            if (chosen != Backend.AUTO) {
                throw new DeviceException("Backend." + chosen + " has no device to run on. " + reasons);
            }
            System.getLogger(GpuScheduler.class.getName()).log(Level.INFO, "gpuflux runs on the JVM. " + reasons);
        }
        return hardware;
    }
}
