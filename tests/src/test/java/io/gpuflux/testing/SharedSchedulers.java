package io.gpuflux.testing;

import static org.junit.jupiter.api.Assumptions.abort;

import io.gpuflux.scheduler.DeviceException;
import io.gpuflux.scheduler.GpuScheduler;
import io.gpuflux.scheduler.SchedulerStats;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;

/** One scheduler for each target, for the life of the JVM, and what the current test has used of them. */
public final class SharedSchedulers {
    private static final Map<Target, GpuScheduler> SCHEDULERS = new EnumMap<>(Target.class);
    private static final Map<Target, SchedulerStats> AT_FIRST_USE = new EnumMap<>(Target.class);

    private SharedSchedulers() {}

    /** Skips the test where there is no OpenCL device, but fails it in CI. */
    public static void requireOpenCl() {
        get(Target.CPU_SHAPE);
    }

    static synchronized GpuScheduler use(Target target) {
        GpuScheduler scheduler = get(target);
        AT_FIRST_USE.putIfAbsent(target, scheduler.stats());
        return scheduler;
    }

    /** Returns the stats that each scheduler had when it was first used since the last call. */
    static synchronized Map<Target, SchedulerStats> takeUses() {
        Map<Target, SchedulerStats> uses = Map.copyOf(AT_FIRST_USE);
        AT_FIRST_USE.clear();
        return uses;
    }

    /** Returns the schedulers that have been made so far. */
    static synchronized List<GpuScheduler> all() {
        return List.copyOf(SCHEDULERS.values());
    }

    static synchronized GpuScheduler get(Target target) {
        try {
            return SCHEDULERS.computeIfAbsent(
                    target, added -> target.uncheckedBuilder().build());
        } catch (DeviceException none) {
            return lacking(none);
        }
    }

    /** Skips the test for what this machine lacks, but fails it in CI. */
    static <T> T lacking(RuntimeException reason) {
        if (Boolean.parseBoolean(System.getenv("CI"))) {
            throw reason;
        }
        return abort(reason.getMessage());
    }
}
