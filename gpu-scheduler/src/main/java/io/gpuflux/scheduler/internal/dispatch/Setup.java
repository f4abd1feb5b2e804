package io.gpuflux.scheduler.internal.dispatch;

import io.gpuflux.scheduler.Backend;
import io.gpuflux.scheduler.DeviceInfo;
import io.gpuflux.scheduler.internal.backend.Device;
import io.gpuflux.scheduler.internal.backend.FallbackDevice;
import io.gpuflux.scheduler.internal.math.MathLibrary;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.LongSupplier;
import java.util.stream.Stream;

/**
 * Everything that a {@link Dispatcher} is made from. The dispatcher takes over the devices.
 *
 * @param devices those that users see listed
 * @param dormant those of them on which nothing is built or run, each with the reason
 */
public record Setup(
        Backend backend,
        MathLibrary math,
        List<Device> devices,
        Map<DeviceInfo, String> dormant,
        List<String> skipped,
        FallbackDevice fallback,
        long memoryLimit,
        Timing timing) {
    /** Whether the fallback runs batches. Even if not, it finds the exceptions behind flagged ones. */
    boolean mayFallBack() {
        return backend == Backend.AUTO || backend == Backend.JVM;
    }

    /** Whether a device, which may be the fallback, is given batches. */
    boolean uses(Device device) {
        DeviceInfo info = device.traits().info();
        return info == null ? mayFallBack() : !dormant.containsKey(info);
    }

    /** Returns the devices, and then the fallback. */
    List<Device> all() {
        return Stream.concat(devices.stream(), Stream.of(fallback)).toList();
    }

    /**
     * The clock, in nanoseconds, and the limits that are measured on it.
     *
     * @param driver how long a batch may stay in the driver
     * @param build how long a build may take, and a worker's wait for kernels and memory
     * @param idle how long a worker outlives its last batch; pools are trimmed three times as often
     */
    public record Timing(LongSupplier clock, long driver, long build, long idle) {
        private static final Duration SHORTEST_BUILD_LIMIT = Duration.ofMinutes(2);
        private static final Duration IDLE = Duration.ofSeconds(30);

        /** As good as for ever, and safe to add to the clock. */
        private static final Duration LONGEST = Duration.ofDays(36_500);

        public static Timing of(Duration deviceTimeout) {
            long driver = (deviceTimeout.compareTo(LONGEST) < 0 ? deviceTimeout : LONGEST).toNanos();
            return new Timing(
                    System::nanoTime, driver, Math.max(driver, SHORTEST_BUILD_LIMIT.toNanos()), IDLE.toNanos());
        }
    }
}
