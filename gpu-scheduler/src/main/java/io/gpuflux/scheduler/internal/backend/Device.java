package io.gpuflux.scheduler.internal.backend;

import io.gpuflux.scheduler.DeviceInfo;
import io.gpuflux.scheduler.Tuning;
import io.gpuflux.scheduler.internal.plan.Batch;
import io.gpuflux.scheduler.internal.plan.Plan;
import io.gpuflux.scheduler.internal.plan.Result;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * An OpenCL device, as dispatch sees it. A fault of the driver is a {@link io.gpuflux.scheduler.DeviceException}, and
 * work that this device can never take is an {@link UnfitException}.
 */
public interface Device extends AutoCloseable {
    DeviceInfo info();

    /** Returns the most rows, or before a matrix vectors, that a batch should have to fit in memory; 0 if none fits. */
    int largestBatch(Plan plan, Tuning tuning);

    /** Returns the kernels that a plan would run as. It builds nothing and never blocks. */
    Kernels describe(Plan plan, Tuning tuning);

    /** Starts building a plan's kernels on a thread of the device's, unless they are cached. It never blocks. */
    CompletableFuture<?> prepare(Plan plan, Tuning tuning);

    /** Returns a lane. This does no work and cannot fail: the lane's first run makes what it needs. */
    Lane openLane();

    /** Frees pooled memory that no run has used since the last call. Any thread may call it at any time. */
    void trim();

    /** Frees everything. What a lane that is stuck in the driver still uses is freed when that lane closes. */
    @Override
    void close();

    /** One thread's way into the device. */
    interface Lane extends AutoCloseable {
        /**
         * Runs a batch, with blocking calls. It builds the kernels if they are not cached, and waits for memory if the
         * budget is taken. When it returns or throws, it holds no memory.
         *
         * @param watch told when the batch is in the driver's hands
         */
        Result run(Plan plan, Tuning tuning, Batch batch, Watch watch);

        @Override
        void close();
    }

    /** Lets dispatch time the driver alone, and give up on a device that stops answering. */
    interface Watch {
        /** The kernels are built and the memory is there: only allocation, transfers and launches remain. */
        void started();

        /** The driver has answered. Returns false if the batch has been given up, so that no output may be written. */
        boolean answered();
    }

    /**
     * A plan's kernels on one device.
     *
     * @param tuning what was asked for, with the device's choices filled in
     * @param launches a line for each launch that a batch takes
     */
    record Kernels(String source, Tuning tuning, List<String> launches) {}
}
