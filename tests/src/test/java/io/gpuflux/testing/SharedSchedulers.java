package io.gpuflux.testing;

import static org.junit.jupiter.api.Assumptions.abort;

import io.gpuflux.scheduler.Backend;
import io.gpuflux.scheduler.DeviceException;
import io.gpuflux.scheduler.GpuScheduler;
import io.gpuflux.scheduler.SchedulerStats;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;

/** One scheduler for each back end, for the life of the JVM, and what the current test has used of them. */
public final class SharedSchedulers {
    private static final Map<Backend, GpuScheduler> SCHEDULERS = new EnumMap<>(Backend.class);
    private static final Map<Backend, SchedulerStats> AT_FIRST_USE = new EnumMap<>(Backend.class);

    private SharedSchedulers() {}

    /** Skips the test where there is no OpenCL device, but fails it in CI. */
    public static void requireOpenCl() {
        get(Backend.OPENCL);
    }

    static synchronized GpuScheduler use(Backend backend) {
        GpuScheduler scheduler = get(backend);
        AT_FIRST_USE.putIfAbsent(backend, scheduler.stats());
        return scheduler;
    }

    /** Returns the stats that each scheduler had when it was first used since the last call. */
    static synchronized Map<Backend, SchedulerStats> takeUses() {
        Map<Backend, SchedulerStats> uses = Map.copyOf(AT_FIRST_USE);
        AT_FIRST_USE.clear();
        return uses;
    }

    /** Returns the schedulers that have been made so far. */
    static synchronized List<GpuScheduler> all() {
        return List.copyOf(SCHEDULERS.values());
    }

    static synchronized GpuScheduler get(Backend backend) {
        try {
            return SCHEDULERS.computeIfAbsent(
                    backend,
                    added -> GpuScheduler.builder()
                            .backend(backend)
                            .noKernelCache()
                            .build());
        } catch (DeviceException none) {
            if (Boolean.parseBoolean(System.getenv("CI"))) {
                throw none;
            }
            return abort(none.getMessage());
        }
    }
}
