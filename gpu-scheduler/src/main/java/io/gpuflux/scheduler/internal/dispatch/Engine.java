package io.gpuflux.scheduler.internal.dispatch;

import io.gpuflux.scheduler.DeviceInfo;
import io.gpuflux.scheduler.Tuning;
import io.gpuflux.scheduler.internal.backend.Device;
import io.gpuflux.scheduler.internal.math.MathLibrary;
import io.gpuflux.scheduler.internal.plan.Batch;
import io.gpuflux.scheduler.internal.plan.Plan;
import io.gpuflux.scheduler.internal.plan.Result;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A scheduler, as the operators see it. Only {@link Channel#runInline} runs a batch or generates loops on the
 * caller's thread, and no other method blocks it.
 */
public interface Engine {
    /** Returns the library that a plan's stages must be linked to. */
    MathLibrary math();

    /** Looks a plan up and sizes it. That takes time in proportion to its code, so a caller should keep the answer. */
    Binding bind(Plan plan, Tuning tuning);

    /**
     * Returns a plan's kernels on each device that can run it, in the devices' order; nothing if there is only the JVM.
     *
     * @throws IllegalArgumentException if a device cannot run the tuning
     */
    Map<DeviceInfo, Device.Kernels> describe(Plan plan, Tuning tuning);

    /** Returns the devices that cannot give Java's results for a plan, each with the reason. */
    Map<DeviceInfo, String> whyInexact(Plan plan);

    /** Says why nothing is built on one of the listed devices; nothing if it is in use. */
    Optional<String> whyDormant(DeviceInfo device);

    /** Says which form a plan's loops take on the JVM, and why; nothing if its batches never run there. */
    Optional<String> describeLoops(Plan plan, Tuning tuning);

    /** Builds a plan's kernels on every device in use, and its loops where the JVM may run it. */
    CompletableFuture<?> warmUp(Plan plan, Tuning tuning);

    /** Whether a disposal of either kind has begun. That is so before any {@link Listener} is told. */
    boolean isDisposed();

    /** A plan on this engine, for any number of subscriptions. */
    interface Binding {
        /** Returns the sizes for the place where its batches run now. It is cheap, and may be asked for each batch. */
        Sizes sizes();

        /**
         * Opens the channel of one subscription.
         *
         * @throws java.util.concurrent.RejectedExecutionException if the scheduler is disposed, or is being disposed
         */
        Channel open(Listener listener);

        /**
         * Opens the channel of a subscription whose plan has changed to this one. It takes the listener of the old
         * channel, and its turn to be told of a disposal. A graceful disposal allows it while the old channel is open.
         */
        Channel openInPlaceOf(Channel old);
    }

    /**
     * What the devices ask of a plan's batches.
     *
     * @param preferredRows the rows that make a good batch, within the memory limit
     * @param mostGrains the most grains that a batch may have. At least 1
     * @param concurrency how many batches keep the workers busy. At least 2
     */
    record Sizes(int preferredRows, int mostGrains, int concurrency) {}

    /** One subscription's share of the devices. Channels take turns. */
    interface Channel {
        /**
         * Runs a batch on the JVM on this thread, if that is allowed, the plan has been built there before, and it should
         * cost less than a change of thread. Otherwise, or if an element fails, it returns null, and the batch is to be
         * submitted. Loops that the earlier build did not make, or that have left the cache, are generated first.
         */
        @Nullable
        Result runInline(Batch batch);

        /**
         * Queues a batch. Unless the channel is closed first, {@code done} is called exactly once, on any thread and in
         * any order among batches, and holds no lock of the engine's. The batch's memory is free by then.
         */
        void submit(Batch batch, Consumer<Outcome> done);

        /** Asks for a call of {@link Listener#resume} once the heap has room. It allocates nothing. */
        default void awaitHeap() {}

        /** Drops the batches that have not started. May be called again, and does not fail even if the heap is full. */
        void close();
    }

    /** Tells a subscription of the scheduler's end or of a full heap, on any thread and with no lock of the engine's held. */
    interface Listener {
        /** Take no more input, finish what was accepted, and then close the channel. Older subscriptions are told first. */
        void onShutdown();

        /** No more outcomes will come. */
        void onDisposed(RuntimeException reason);

        /** The heap is full, and outcomes may never come. Fail the stream, and do not throw. May be called again. */
        default void onLost(VirtualMachineError cause) {}

        /** The heap has been full, and has room again. Repeat whatever may have been cut short. */
        default void resume() {}
    }

    /**
     * The end of a batch.
     *
     * @param batch what the result covers: the batch, or its {@link Batch#head head} before a failing element
     * @param result never {@link Result.Flagged}; null if nothing is covered because of the error
     * @param error what ends the stream after the result: a lambda's exception, or the devices'. Never one that Reactor
     *     takes as fatal
     */
    record Outcome(
            Batch batch, @Nullable Result result, @Nullable Throwable error) {}
}
