package io.gpuflux.scheduler.internal.dispatch;

import io.gpuflux.scheduler.GpuScheduler;

/** Sees what a scheduler's stats do not: builds, and batches that a worker has but that hold no device memory. */
public final class Idleness {
    private Idleness() {}

    /** Whether nothing is under way, so that no counter moves until more work comes. */
    public static boolean isIdle(GpuScheduler scheduler) {
        return ((Dispatcher) scheduler)
                .monitor.call(coordinator -> !coordinator.isBuilding()
                        && coordinator.waiting.size() == 0
                        && coordinator.queues.stream().allMatch(queue -> queue.held() == 0));
    }
}
