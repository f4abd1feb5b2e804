package io.gpuflux.scheduler.internal.dispatch;

import java.util.List;

/**
 * How much work keeps some places busy.
 *
 * @param batchSize the rows in a good batch
 * @param concurrency how many batches one channel should have under way
 */
record Sizing(int batchSize, int concurrency) {
    /** A megabyte of doubles stays in a core's cache between being copied and being computed on. */
    private static final int HOST_ROWS = 1 << 17;

    /** A GPU needs a longer transfer to hide its latency. */
    private static final int GPU_ROWS = 1 << 20;

    /** Input and output, on the device and in staging, with room for pools that round sizes up. */
    private static final int BYTES_PER_ROW = 64;

    /** Beside a GPU batches are large, and one for each of many cores would hold too much of the heap. */
    private static final int HOST_LANES_BESIDE_GPU = 8;

    /** So that a lane which finishes finds its next batch queued. */
    private static final int SPARE_BATCHES = 2;

    static Sizing of(List<DeviceQueue> places, long memoryLimit) {
        int gpuLanes = 0;
        int cpuLanes = 0;
        int jvmLanes = 0;
        for (DeviceQueue place : places) {
            if (place.isJvm()) {
                jvmLanes = place.maxLanes;
            } else if (place.isHost()) {
                cpuLanes += place.maxLanes;
            } else {
                gpuLanes += place.maxLanes;
            }
        }
        long fitting = memoryLimit / BYTES_PER_ROW / Math.max(1, gpuLanes + cpuLanes);
        long rows = Math.min(gpuLanes > 0 ? GPU_ROWS : HOST_ROWS, Long.highestOneBit(Math.max(1, fitting)));
        int hostLanes = Math.max(cpuLanes, gpuLanes > 0 ? Math.min(jvmLanes, HOST_LANES_BESIDE_GPU) : jvmLanes);
        return new Sizing((int) rows, gpuLanes + hostLanes + SPARE_BATCHES);
    }
}
