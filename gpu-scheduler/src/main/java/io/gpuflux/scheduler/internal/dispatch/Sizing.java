package io.gpuflux.scheduler.internal.dispatch;

import io.gpuflux.scheduler.Tuning;
import io.gpuflux.scheduler.internal.backend.Device;
import io.gpuflux.scheduler.internal.backend.Traits;
import io.gpuflux.scheduler.internal.backend.UnfitException;
import io.gpuflux.scheduler.internal.plan.Plan;

/** The facts that size batches: what keeps a scheduler's devices busy, and what fits them. It is immutable. */
final class Sizing {
    /** Input and output, on the device and in staging, with room for pools that round sizes up. */
    private static final int BYTES_PER_ROW = 64;

    /** Beside a GPU batches are large, and one for each of many cores would hold too much of the heap. */
    private static final int CORES_BESIDE_GPU = 8;

    /** So that a worker which finishes finds its next batch queued. */
    private static final int SPARE_BATCHES = 2;

    /** The rows in a good batch. */
    final int batchRows;

    /** How many batches one channel should have under way. */
    final int concurrency;

    private final Setup setup;

    Sizing(Setup setup) {
        this.setup = setup;
        int gpuWorkers = 0;
        int cpuWorkers = 0;
        int cores = 0;
        int rows = 1;
        for (Device device : setup.all().stream().filter(setup::uses).toList()) {
            Traits traits = device.traits();
            rows = Math.max(rows, traits.batchRows());
            if (!traits.onHostCores()) {
                gpuWorkers += traits.workers();
            } else if (traits.corePerWorker()) {
                cores = traits.workers();
            } else {
                cpuWorkers += traits.workers();
            }
        }
        long fitting = setup.memoryLimit() / BYTES_PER_ROW / Math.max(1, gpuWorkers + cpuWorkers);
        batchRows = (int) Math.min(rows, Long.highestOneBit(Math.max(1, fitting)));
        int hostWorkers = Math.max(cpuWorkers, gpuWorkers > 0 ? Math.min(cores, CORES_BESIDE_GPU) : cores);
        concurrency = gpuWorkers + hostWorkers + SPARE_BATCHES;
    }

    /**
     * Returns the most grains that fit every device which can take the plan at all, and at least 1.
     *
     * @throws UnfitException for a bad tuning, which must be reported even if no batch would have reached the device
     */
    int largestBatch(Plan plan, Tuning tuning) {
        int largest = Integer.MAX_VALUE;
        for (Device device : setup.devices()) {
            boolean used = setup.uses(device);
            if (!used && tuning.equals(Tuning.defaults())) {
                continue;
            }
            try {
                int fitting = device.largestBatch(plan, tuning);
                // Work that does not fit at all goes to the fallback, which gains nothing from small batches.
                if (used && (fitting > 0 || !setup.mayFallBack())) {
                    largest = Math.min(largest, Math.max(1, fitting));
                }
            } catch (UnfitException unfit) {
                // Any other fault shows again in the build.
                if (Errors.isBadTuning(unfit)) {
                    throw unfit;
                }
            }
        }
        return largest;
    }
}
