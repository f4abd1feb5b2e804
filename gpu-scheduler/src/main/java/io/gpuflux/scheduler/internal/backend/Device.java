package io.gpuflux.scheduler.internal.backend;

import io.gpuflux.scheduler.Tuning;
import io.gpuflux.scheduler.internal.plan.Batch;
import io.gpuflux.scheduler.internal.plan.Plan;
import io.gpuflux.scheduler.internal.plan.Result;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Something that runs plans: an OpenCL device, or the JVM. Any thread may call any method. A fault of a driver is a
 * {@link io.gpuflux.scheduler.DeviceException}, and work that this device can never take is an {@link UnfitException}.
 */
public interface Device extends AutoCloseable {
    /** Returns the same value every time. */
    Traits traits();

    Meters meters();

    /** Says why the device cannot give Java's results for a plan; nothing if it can. It depends on the plan's code alone. */
    default Optional<String> whyInexact(Plan plan) {
        return Optional.empty();
    }

    /**
     * Returns the most grains that a batch should have to fit in memory.
     *
     * @throws UnfitException if not even one fits, with both sizes
     */
    int largestBatch(Plan plan, Tuning tuning);

    /** Says what a plan would run as. It builds nothing and never blocks. */
    Description describe(Plan plan, Tuning tuning);

    /**
     * Starts building a plan's code on a thread of the device's, unless it is cached. It never blocks. If dispatch must
     * know when the device drops that code, the future's value is a {@link Code}.
     */
    CompletableFuture<?> prepare(Plan plan, Tuning tuning);

    /**
     * Returns how long ago its runtime last ran a compiler that launches may have to wait for, in nanoseconds: 0 while it
     * does. It never blocks.
     */
    default long nanosSinceCompiling() {
        return Long.MAX_VALUE;
    }

    /** Does no work and cannot fail: the runner's first run makes what it needs. */
    Runner newRunner();

    /** Gives later runs a new context, with nothing built, since some errors break a context for good. Never blocks. */
    default void reset() {}

    /** Frees pooled memory that no run has used since the last call. Never blocks. */
    default void trim() {}

    /** Frees everything. What a runner that is stuck in the driver still uses is freed when that runner closes. */
    @Override
    default void close() {}

    /** Runs batches on the calling thread. One thread at a time may use it. */
    interface Runner extends AutoCloseable {
        /**
         * Runs a batch, with blocking calls. It builds the code if that is not cached, and waits for memory if the
         * budget is taken. When it returns or throws, it holds no memory.
         *
         * @return {@link Result.Flagged} if Java would have thrown for some row
         */
        Result run(Plan plan, Tuning tuning, Batch batch, Watch watch);

        /**
         * Runs a batch that has not been loaded, if it is quicker to read its items in passing. It returns null if it is
         * not, or if anything is wrong with an item. The caller must then load the batch, and run that.
         */
        default @Nullable Result runUnread(Plan plan, Batch batch) {
            return null;
        }

        @Override
        default void close() {}
    }

    /** Stands for one build's result, and does not keep it alive. */
    interface Code {
        /** Returns whether the device has let it go, so that a run would have to build it again. It never blocks. */
        boolean isDropped();
    }

    /** Lets dispatch time the driver alone, and give up on it. Only a device that {@link Traits#canHang} calls it. */
    interface Watch {
        /** The kernels are built and the memory is there: only allocation, transfers and launches remain. */
        void started();

        /** The driver has answered. Returns false if the batch has been given up, so that no output may be written. */
        boolean answered();
    }

    /** What a plan runs as on one device. */
    sealed interface Description {}

    /**
     * A plan's OpenCL kernels.
     *
     * @param tuning what was asked for, with the device's choices filled in
     * @param launches a line for each launch that a batch takes
     */
    record Kernels(String source, Tuning tuning, List<String> launches) implements Description {}

    /**
     * A plan's loops on the JVM.
     *
     * @param summary a line that says which form they take, and why
     */
    record Loops(String summary) implements Description {}
}
