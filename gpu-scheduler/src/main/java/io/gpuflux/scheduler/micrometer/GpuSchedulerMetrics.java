package io.gpuflux.scheduler.micrometer;

import io.gpuflux.scheduler.DeviceInfo;
import io.gpuflux.scheduler.GpuScheduler;
import io.gpuflux.scheduler.SchedulerStats;
import io.gpuflux.scheduler.internal.dispatch.Dispatcher;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tag;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.binder.BaseUnits;
import io.micrometer.core.instrument.binder.MeterBinder;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.ToDoubleFunction;
import org.jspecify.annotations.Nullable;

/**
 * Reports a scheduler's {@link SchedulerStats} to Micrometer, as meters named {@code gpuflux.*}. Each is tagged with
 * {@code device}, which is a {@link DeviceInfo#id} or {@code jvm}, and with {@code device.name}. Meters are read when
 * the registry asks, so they cost a stream nothing, and they do not keep the scheduler from being collected.
 *
 * <p>Disposing the scheduler removes its meters. Binding another with the same tags takes them over at once, so a
 * replacement's meters work whether it is bound before or after its predecessor is closed.
 *
 * <p>{@code io.micrometer:micrometer-core} is an optional dependency: add it to use this class.
 */
@SuppressWarnings("exports")
public final class GpuSchedulerMetrics implements MeterBinder {
    private static final double NANOS_PER_SECOND = 1e9;

    private final Dispatcher scheduler;
    private final Tags tags;

    /** Makes a binder with no tags of the caller's. */
    public GpuSchedulerMetrics(GpuScheduler scheduler) {
        this(scheduler, Tags.empty());
    }

    /** Makes a binder that adds tags to every meter. Schedulers that share a registry need tags that differ. */
    public GpuSchedulerMetrics(GpuScheduler scheduler, Iterable<Tag> tags) {
        this.scheduler = (Dispatcher) Objects.requireNonNull(scheduler, "scheduler");
        this.tags = Tags.of(tags);
    }

    @Override
    public void bindTo(MeterRegistry registry) {
        if (scheduler.isDisposed()) {
            return;
        }
        List<Meter> bound = new ArrayList<>();
        bindBatches(
                new DeviceMeters(registry, bound, scheduler, null, tags.and("device", "jvm", "device.name", "JVM")));
        for (DeviceInfo device : scheduler.devices()) {
            Tags own = tags.and("device", Integer.toString(device.id()), "device.name", device.name());
            DeviceMeters meters = new DeviceMeters(registry, bound, scheduler, device, own);
            bindBatches(meters);
            bindKernels(meters);
            bindMemory(meters);
            bindFaults(meters);
        }
        scheduler.whenDisposed(() -> remove(registry, bound));
    }

    /** Meters are equal by name and tags, so only identity tells ours from a successor's. */
    private static void remove(MeterRegistry registry, List<Meter> bound) {
        Set<Meter> registered = Collections.newSetFromMap(new IdentityHashMap<>());
        registered.addAll(registry.getMeters());
        bound.stream().filter(registered::contains).forEach(registry::remove);
    }

    private static void bindBatches(DeviceMeters meters) {
        meters.counter("batches", null, "Batches that ended here", stats -> stats.deviceBatches() + stats.jvmBatches());
        meters.gauge("queue.depth", null, "Batches that wait for a worker", SchedulerStats::queuedBatches);
    }

    private static void bindKernels(DeviceMeters meters) {
        meters.counter("kernel.launches", null, "Kernels launched", SchedulerStats::kernelLaunches);
        meters.counter("kernel.time", "seconds", "Time in kernels", stats -> stats.kernelNanos() / NANOS_PER_SECOND);
        meters.counter("kernel.compilations", null, "Programs built from source", SchedulerStats::kernelCompilations);
        String hits = "Programs found already built";
        meters.with("cache", "memory").counter("kernel.cache.hits", null, hits, SchedulerStats::memoryCacheHits);
        meters.with("cache", "disk").counter("kernel.cache.hits", null, hits, SchedulerStats::diskCacheHits);
    }

    private static void bindMemory(DeviceMeters meters) {
        String moved = "Data moved between host and device";
        meters.with("direction", "to").counter("transferred", BaseUnits.BYTES, moved, SchedulerStats::bytesToDevice);
        meters.with("direction", "from")
                .counter("transferred", BaseUnits.BYTES, moved, SchedulerStats::bytesFromDevice);
        meters.gauge("memory.used", BaseUnits.BYTES, "Memory held by running batches", SchedulerStats::bytesInUse);
        meters.gauge("memory.allocated", BaseUnits.BYTES, "Memory in use or pooled", SchedulerStats::bytesAllocated);
    }

    private static void bindFaults(DeviceMeters meters) {
        meters.counter("failures", null, "Builds and runs that failed or timed out", SchedulerStats::deviceFailures);
        meters.counter("retries", null, "Batches queued again after failing here", SchedulerStats::retries);
        meters.counter("fallbacks", null, "Retries that went elsewhere", SchedulerStats::fallbacks);
        meters.counter("set.asides", null, "Times that the device was set aside", SchedulerStats::setAsides);
    }

    /** Registers the meters of a device, or with null those of the JVM. */
    private record DeviceMeters(
            MeterRegistry registry,
            List<Meter> bound,
            Dispatcher scheduler,
            @Nullable DeviceInfo device,
            Tags tags) {
        DeviceMeters with(String tag, String value) {
            return new DeviceMeters(registry, bound, scheduler, device, tags.and(tag, value));
        }

        void counter(String name, @Nullable String unit, String description, ToDoubleFunction<SchedulerStats> value) {
            bound.add(FunctionCounter.builder(claim(name), scheduler, reader(device, value))
                    .baseUnit(unit)
                    .description(description)
                    .tags(tags)
                    .register(registry));
        }

        void gauge(String name, @Nullable String unit, String description, ToDoubleFunction<SchedulerStats> value) {
            bound.add(Gauge.builder(claim(name), scheduler, reader(device, value))
                    .baseUnit(unit)
                    .description(description)
                    .tags(tags)
                    .register(registry));
        }

        /** Returns a meter's full name, having removed any that has it and our tags: a registry would hand us that one. */
        private String claim(String name) {
            String full = "gpuflux." + name;
            registry.removeByPreFilterId(new Meter.Id(full, tags, null, null, Meter.Type.OTHER));
            return full;
        }

        /** Static, so that the meter's reference to the scheduler stays weak. */
        private static ToDoubleFunction<Dispatcher> reader(
                @Nullable DeviceInfo device, ToDoubleFunction<SchedulerStats> value) {
            return scheduler -> value.applyAsDouble(scheduler.stats(device));
        }
    }
}
