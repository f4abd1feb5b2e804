package io.gpuflux.scheduler.internal.backend;

import io.gpuflux.scheduler.DeviceInfo;
import io.gpuflux.scheduler.Tuning;
import org.jspecify.annotations.Nullable;

/**
 * How a device differs from others, as far as dispatch must know.
 *
 * @param info what users are shown of an OpenCL device; null for one that they do not see listed
 * @param name its part in the names of threads
 * @param label how a sentence about it starts
 * @param workers how many batches it should run at once, each on a thread of its own
 * @param batchRows the rows in a good batch, where memory is no limit
 * @param onHostCores whether it computes on the host's cores, and so competes with all others that do
 * @param corePerWorker whether each worker has a core to itself. If not, a lone batch has the whole device
 * @param buildsAhead whether batches stay away until {@link Device#prepare} has ended, because a build is slow
 * @param canHang whether a run may never return, so that it needs a time limit
 */
public record Traits(
        @Nullable DeviceInfo info,
        String name,
        String label,
        int workers,
        int batchRows,
        boolean onHostCores,
        boolean corePerWorker,
        boolean buildsAhead,
        boolean canHang) {
    /** A megabyte of doubles stays in a core's cache between being copied and being computed on. */
    private static final int HOST_ROWS = 1 << 17;

    /** A GPU hides its latency behind this many rows under way, which its workers divide between them. */
    private static final int GPU_ROWS_UNDER_WAY = 1 << 22;

    /** One worker fills, one computes and one reads back. */
    private static final int OPENCL_WORKERS = 3;

    /** One core copies about a tenth of what PCIe 5 carries, so this many keep it busy in both directions. */
    private static final int MOST_GPU_WORKERS = 16;

    /** Returns how many of one stream's batches it runs at once. */
    public int workers(Tuning tuning) {
        return info == null ? workers : tuning.workers().orElse(workers);
    }

    public static Traits ofJvm(int cores) {
        return new Traits(
                null,
                "jvm",
                "The JVM",
                cores,
                HOST_ROWS,
                /* onHostCores= */ true,
                /* corePerWorker= */ true,
                /* buildsAhead= */ false,
                /* canHang= */ false);
    }

    public static Traits ofOpenCl(DeviceInfo info, int cores) {
        boolean cpu = info.kind() == DeviceInfo.Kind.CPU;
        // A quarter of the cores are left to sources and subscribers, since some drivers spin while they wait.
        int gpuWorkers = Math.max(OPENCL_WORKERS, Math.min(cores * 3 / 4, MOST_GPU_WORKERS));
        return new Traits(
                info,
                "device-" + info.id(),
                "Device #" + info.id() + " (" + info.name() + ")",
                !cpu ? gpuWorkers : cores < OPENCL_WORKERS ? 2 : OPENCL_WORKERS,
                cpu ? HOST_ROWS : Integer.highestOneBit(GPU_ROWS_UNDER_WAY / gpuWorkers),
                /* onHostCores= */ cpu,
                /* corePerWorker= */ false,
                /* buildsAhead= */ true,
                /* canHang= */ true);
    }
}
