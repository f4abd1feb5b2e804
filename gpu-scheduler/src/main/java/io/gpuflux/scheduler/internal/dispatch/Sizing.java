package io.gpuflux.scheduler.internal.dispatch;

import io.gpuflux.scheduler.Tuning;
import io.gpuflux.scheduler.internal.backend.Device;
import io.gpuflux.scheduler.internal.backend.Traits;
import io.gpuflux.scheduler.internal.backend.UnfitException;
import io.gpuflux.scheduler.internal.plan.Plan;
import java.util.OptionalInt;

/** The facts that size batches: what keeps a scheduler's devices busy, and what fits them. It is immutable. */
final class Sizing {
    /** Input and output, on the device and in staging, with room for pools that round sizes up. */
    private static final int BYTES_PER_ROW = 64;

    /** So that a worker which finishes finds its next batch queued. */
    private static final int SPARE_BATCHES = 2;

    /** For a plan that is refused: its first batch fails, so nothing is gained by cutting an array into many. */
    static final Engine.Sizes REFUSED = new Engine.Sizes(1 << 20, Integer.MAX_VALUE, SPARE_BATCHES);

    private final Setup setup;

    Sizing(Setup setup) {
        this.setup = setup;
    }

    /**
     * Returns the sizes for a plan's batches.
     *
     * @param mostGrains what {@link #largestBatch} returned
     * @param gpusLead whether most of them are expected to run on GPUs. Otherwise they suit the host's cores, and a GPU
     *     takes some as they are
     */
    Engine.Sizes sizes(Profile profile, Tuning tuning, OptionalInt mostGrains, boolean gpusLead) {
        int gpuWorkers = 0;
        int cpuWorkers = 0;
        int cores = 0;
        int gpuRows = 0;
        int hostRows = 0;
        for (Device device : setup.all()) {
            Traits traits = device.traits();
            if (!setup.uses(device) || profile.unfit.containsKey(device)) {
                continue;
            }
            if (!traits.onHostCores()) {
                gpuWorkers += traits.workers(tuning);
                gpuRows = Math.max(gpuRows, traits.batchRows());
            } else {
                cores += traits.corePerWorker() ? traits.workers() : 0;
                cpuWorkers += traits.corePerWorker() ? 0 : traits.workers(tuning);
                hostRows = Math.max(hostRows, traits.batchRows());
            }
        }
        boolean forGpus = gpuRows > 0 && (gpusLead || hostRows == 0);
        // The limit is on the devices' memory, so it says nothing of batches that only the JVM will see.
        long memory = mostGrains.isPresent() ? setup.memoryLimit() : Long.MAX_VALUE;
        long fitting = Long.highestOneBit(memory / BYTES_PER_ROW / Math.max(1, gpuWorkers + cpuWorkers));
        int rows = (int) Math.max(1, Math.min(forGpus ? gpuRows : hostRows, fitting));
        // A GPU's workers copy on the host's cores, so those are not counted twice.
        int busy = forGpus ? gpuWorkers : Math.max(gpuWorkers, Math.max(cpuWorkers, cores));
        return new Engine.Sizes(rows, mostGrains.orElse(Integer.MAX_VALUE), busy + SPARE_BATCHES);
    }

    /**
     * Returns the most grains that fit every device which can take the plan at all, and at least 1; or nothing, if no
     * device in use can.
     *
     * @throws UnfitException if the plan is to be refused before anything is built: it fits nowhere, or its tuning is bad,
     *     which must be reported even if no batch would have reached the device
     */
    OptionalInt largestBatch(Plan plan, Tuning tuning, Profile profile) {
        int largest = Integer.MAX_VALUE;
        boolean fitsADevice = false;
        UnfitException refusal = null;
        for (Device device : setup.devices()) {
            boolean used = setup.uses(device);
            if (profile.unfit.containsKey(device) || (!used && tuning.equals(Tuning.defaults()))) {
                continue;
            }
            try {
                int fitting = device.largestBatch(plan, tuning);
                largest = used ? Math.min(largest, fitting) : largest;
                fitsADevice |= used;
            } catch (UnfitException unfit) {
                if (Errors.isBadTuning(unfit)) {
                    throw unfit;
                }
                refusal = unfit;
            }
        }
        if (refusal != null && !fitsADevice && !setup.mayFallBack()) {
            throw refusal;
        }
        return fitsADevice ? OptionalInt.of(largest) : OptionalInt.empty();
    }
}
