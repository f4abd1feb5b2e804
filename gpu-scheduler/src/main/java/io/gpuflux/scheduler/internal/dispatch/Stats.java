package io.gpuflux.scheduler.internal.dispatch;

import io.gpuflux.scheduler.SchedulerStats;
import java.util.List;
import java.util.function.ToLongFunction;

/** The one implementation of {@link SchedulerStats}, for one place or for all. */
public record Stats(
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
    /** Adds up what the places have counted. The caller holds the scheduler's lock. */
    static Stats of(List<DeviceQueue> places, long waitingForKernels) {
        return new Stats(
                sum(places, place -> place.meters.kernelCompilations.get()),
                sum(places, place -> place.meters.memoryCacheHits.get()),
                sum(places, place -> place.meters.diskCacheHits.get()),
                sum(places, place -> place.meters.kernelLaunches.get()),
                sum(places, place -> place.meters.kernelNanos.get()),
                sum(places, place -> place.isJvm() ? 0 : place.batches),
                sum(places, place -> place.isJvm() ? place.batches : 0),
                sum(places, place -> place.queue.size()) + waitingForKernels,
                sum(places, place -> place.meters.bytesToDevice.get()),
                sum(places, place -> place.meters.bytesFromDevice.get()),
                sum(places, place -> place.meters.bytesInUse.get()),
                sum(places, place -> place.meters.bytesAllocated.get()),
                sum(places, place -> place.failures),
                sum(places, place -> place.retries),
                sum(places, place -> place.fallbacks),
                sum(places, place -> place.setAsides));
    }

    private static long sum(List<DeviceQueue> places, ToLongFunction<DeviceQueue> count) {
        return places.stream().mapToLong(count).sum();
    }
}
