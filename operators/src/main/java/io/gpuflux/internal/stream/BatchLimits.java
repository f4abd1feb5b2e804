package io.gpuflux.internal.stream;

import io.gpuflux.scheduler.internal.dispatch.Engine;
import io.gpuflux.scheduler.internal.plan.Plan;
import io.gpuflux.scheduler.internal.support.Rounding;

/**
 * How large one subscription's batches are, and how much it may hold. A <em>unit</em> is a row, or before a matrix a
 * vector. <em>Weight</em> stands for memory, in values.
 *
 * @param capacity the units in a full batch
 * @param concurrency the batches that keep the lanes busy
 * @param depth the batches that may be running or waiting for demand
 * @param leastWeight what an array weighs at least: its header, or the longest vector that it becomes
 * @param budget the weight at which prefetching stops
 */
record BatchLimits(int capacity, int concurrency, int depth, int leastWeight, long budget) {
    private static final int ARRAY_OVERHEAD = 8;
    private static final int VECTORS_IN_A_PASS = 8;

    /** Long vectors may make a batch this many times the usual size, to share a pass over the matrix. */
    private static final int LONG_VECTOR_ALLOWANCE = 64;

    /** Items come one by one, so a batch of them fills more slowly. */
    private static final int ITEM_DIVISOR = 2;

    /** Without a GPU, this keeps columns that are made anew for each batch from being humongous to G1. */
    private static final int FRESH_ITEM_DIVISOR = 4;

    /** Items that are kept for their results may be of any size. */
    private static final int MOST_KEPT_ITEMS = 4096;

    /** No device gains from more, and prefetching must end somewhere. */
    private static final int MOST_UNITS = 1 << 22;

    static BatchLimits of(Chain<?, ?> chain, Plan plan, Engine.Channel channel) {
        Settings settings = chain.settings();
        Inlet.Format format = chain.inlet().format();
        int preferred = settings.engine().preferredBatchSize();
        int wanted;
        if (!plan.matrices().isEmpty()) {
            wanted = vectors(settings, plan, preferred);
        } else {
            wanted = settings.maxValues()
                    .orElse(rows(plan, format, chain.outlet().cuts(), preferred));
        }
        int capacity = Math.max(1, Math.min(Math.min(wanted, MOST_UNITS), channel.largestBatch()));
        int leastWeight = Math.max(ARRAY_OVERHEAD, plan.grain().widest());
        int depth = channel.concurrency() + 1;
        long fullWeight = plan.matrices().isEmpty() ? Math.max(capacity, leastWeight) : (long) capacity * leastWeight;
        return new BatchLimits(capacity, channel.concurrency(), depth, leastWeight, depth * fullWeight);
    }

    private static int rows(Plan plan, Inlet.Format format, Cuts cuts, int preferred) {
        if (format.kind() != Inlet.Kind.ITEMS) {
            // A batch that only comes back as counts has twice the rows in the same memory.
            boolean counted = !plan.binnings().isEmpty() && !cuts.keyed() && cuts.samples() == 0;
            return counted && format.width() == 1 ? 2 * preferred : preferred;
        }
        boolean keepsItems = format.references() && format.host().isEmpty();
        if (keepsItems) {
            return Math.min(preferred, MOST_KEPT_ITEMS);
        }
        boolean recycled = format.width() == 1 && !plan.stages().isEmpty();
        return preferred / (recycled ? ITEM_DIVISOR : FRESH_ITEM_DIVISOR);
    }

    private static int vectors(Settings settings, Plan plan, int preferred) {
        int widest = Math.max(ARRAY_OVERHEAD, plan.grain().widest());
        long wanted = settings.maxValues().isPresent()
                ? Rounding.divideUp(
                        settings.maxValues().getAsInt(),
                        Math.max(1, plan.matrices().get(0).columns()))
                : Rounding.divideUp(preferred, (long) widest * VECTORS_IN_A_PASS) * VECTORS_IN_A_PASS;
        return (int) Math.min(wanted, (long) preferred * LONG_VECTOR_ALLOWANCE / widest);
    }
}
