package io.gpuflux.scheduler.internal.dispatch;

import io.gpuflux.scheduler.SchedulerStats;
import java.util.List;
import java.util.function.ToLongFunction;

/** The one implementation of {@link SchedulerStats}, for one device or for all. */
public record StatsSnapshot(
        long kernelCompilations,
        long memoryCacheHits,
        long diskCacheHits,
        long kernelLaunches,
        long kernelNanos,
        long deviceBatches,
        long jvmBatches,
        long queuedBatches,
        long bytesToDevice,
        long bytesFromDevice,
        long bytesInUse,
        long bytesAllocated,
        long deviceFailures,
        long retries,
        long fallbacks,
        long setAsides)
        implements SchedulerStats {
    /** Adds up what the devices have counted. */
    static StatsSnapshot of(List<DeviceQueue> queues, long waitingForKernels) {
        return new StatsSnapshot(
                sum(queues, queue -> queue.device.meters().kernelCompilations.get()),
                sum(queues, queue -> queue.device.meters().memoryCacheHits.get()),
                sum(queues, queue -> queue.device.meters().diskCacheHits.get()),
                sum(queues, queue -> queue.device.meters().kernelLaunches.get()),
                sum(queues, queue -> queue.device.meters().kernelNanos.get()),
                sum(queues, queue -> queue.isFallback ? 0 : queue.batches),
                sum(
                        queues,
                        queue -> queue.isFallback
                                ? queue.batches
                                        + queue.device.meters().inlineBatches.sum()
                                : 0),
                sum(queues, queue -> queue.jobs.size()) + waitingForKernels,
                sum(queues, queue -> queue.device.meters().bytesToDevice.get()),
                sum(queues, queue -> queue.device.meters().bytesFromDevice.get()),
                sum(queues, queue -> queue.device.meters().bytesInUse.get()),
                sum(queues, queue -> queue.device.meters().bytesAllocated.get()),
                sum(
                        queues,
                        queue -> queue.failures + queue.device.meters().halvings.get()),
                sum(
                        queues,
                        queue -> queue.retries + queue.device.meters().halvings.get()),
                sum(queues, queue -> queue.fallbacks),
                sum(queues, queue -> queue.resets));
    }

    private static long sum(List<DeviceQueue> queues, ToLongFunction<DeviceQueue> count) {
        return queues.stream().mapToLong(count).sum();
    }
}
