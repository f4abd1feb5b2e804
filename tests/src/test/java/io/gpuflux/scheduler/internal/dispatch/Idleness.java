package io.gpuflux.scheduler.internal.dispatch;

import io.gpuflux.scheduler.GpuScheduler;
import java.lang.reflect.Field;

/** Sees what a scheduler's stats do not: builds, and batches that are on a lane but hold no device memory. */
public final class Idleness {
    private Idleness() {}

    /** Whether nothing is under way, so that no counter moves until more work comes. */
    public static boolean isIdle(GpuScheduler scheduler) {
        Monitor core = coreOf(scheduler);
        synchronized (core) {
            return core.builds.isEmpty()
                    && core.traffic.waiting() == 0
                    && core.places.stream().allMatch(place -> place.held() == 0);
        }
    }

    private static Monitor coreOf(GpuScheduler scheduler) {
        try {
            Field core = Dispatcher.class.getDeclaredField("core");
            core.setAccessible(true);
            return (Monitor) core.get(scheduler);
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("Dispatcher has no field named core", e);
        }
    }
}
