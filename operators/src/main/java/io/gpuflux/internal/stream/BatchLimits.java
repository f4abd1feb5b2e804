package io.gpuflux.internal.stream;

import io.gpuflux.scheduler.internal.dispatch.Engine;
import io.gpuflux.scheduler.internal.expr.Element;
import io.gpuflux.scheduler.internal.plan.Grain;
import io.gpuflux.scheduler.internal.plan.Plan;
import io.gpuflux.scheduler.internal.plan.Stage;
import io.gpuflux.scheduler.internal.plan.Terminal;
import io.gpuflux.scheduler.internal.support.Rounding;
import java.util.OptionalInt;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The one place that decides how large a subscription's batches are, how much it may hold, and whether it reuses its
 * columns. <em>Weight</em> stands for memory, in values.
 *
 * @param grains the rows, or before a matrix the vectors, in a full batch
 * @param concurrency the batches that keep the workers busy
 * @param leastWeight what an element weighs at least: an array's header, or the longest vector that it becomes
 * @param budget the weight at which prefetching stops
 * @param recycles whether the columns are ours and are never emitted, so that a later batch can have their arrays
 */
record BatchLimits(int grains, int concurrency, int leastWeight, long budget, boolean recycles) {
    private static final int ARRAY_OVERHEAD = 8;
    private static final int VECTORS_IN_A_PASS = 8;

    /** Long vectors may make a batch this many times the usual size, to share a pass over the matrix. */
    private static final int LONG_VECTOR_ALLOWANCE = 64;

    /** Items come one by one, so a batch of them fills more slowly. */
    private static final int ITEM_DIVISOR = 2;

    /** Without a GPU, this keeps arrays that are made anew for each batch from being humongous to G1. */
    private static final int FRESH_ITEM_DIVISOR = 4;

    /** Items that are kept for their results may be of any size. */
    private static final int MOST_KEPT_ITEMS = 4096;

    /** Items that are only aggregated come in larger batches, since each batch's aggregates have to be merged. */
    private static final int MOST_AGGREGATED_ITEMS = 32_768;

    /** A worker keeps the columns that it reads from a batch's items, so wide items come in shorter batches. */
    private static final int MOST_COLUMN_BYTES = 4 << 20;

    /** No device gains from more, and prefetching must end somewhere. */
    private static final int MOST_GRAINS = 1 << 22;

    /** One subscription's batches may take this share of the heap, but two of them may always be under way. */
    private static final int HEAP_DIVISOR = 8;

    /** What a slice's batch, job and result take of the heap, apart from its values. */
    private static final int SLICE_BYTES = 512;

    /** Returns the limits of the moment: they change when a plan's batches move between the host and a GPU. */
    static Supplier<BatchLimits> following(Chain<?, ?> chain, Plan plan, Supplier<Engine.Sizes> current) {
        record Known(Engine.Sizes sizes, BatchLimits limits) {}
        AtomicReference<@Nullable Known> last = new AtomicReference<>();
        return () -> {
            Engine.Sizes sizes = current.get();
            Known known = last.get();
            if (known == null || !known.sizes().equals(sizes)) {
                known = new Known(sizes, of(chain, plan, sizes));
                last.set(known);
            }
            return known.limits();
        };
    }

    static BatchLimits of(Chain<?, ?> chain, Plan plan, Engine.Sizes sizes) {
        return of(chain, plan, sizes, Runtime.getRuntime().maxMemory());
    }

    static BatchLimits of(Chain<?, ?> chain, Plan plan, Engine.Sizes sizes, long heapBytes) {
        Inlet<?> inlet = chain.inlet();
        Grain grain = plan.grain();
        OptionalInt maxValues = chain.settings().maxValues();
        int preferred = sizes.preferredRows();
        boolean items = inlet.kind() == Inlet.Kind.ITEMS;
        boolean recycles = (items || inlet.kind() == Inlet.Kind.BLOCKS) && !Stage.passInput(plan.stages());
        int arrayWeight = Math.max(ARRAY_OVERHEAD, grain.widest());

        long wanted;
        if (grain.vector()) {
            long vectors = maxValues.isPresent()
                    ? Rounding.divideUp(maxValues.getAsInt(), Math.max(1, grain.inputs()))
                    : Rounding.roundUp(Rounding.divideUp(preferred, arrayWeight), VECTORS_IN_A_PASS);
            wanted = Math.min(vectors, (long) preferred * LONG_VECTOR_ALLOWANCE / arrayWeight);
        } else if (maxValues.isPresent()) {
            wanted = maxValues.getAsInt();
        } else if (!items) {
            wanted = returnsOnlyCounts(chain, plan) ? 2L * preferred : preferred;
        } else if (inlet.items() != null) {
            int rowBytes = plan.inputs().stream().mapToInt(Element::bytes).sum();
            int most = returnsRows(plan) ? MOST_KEPT_ITEMS : MOST_AGGREGATED_ITEMS;
            wanted = Math.min(Math.min(preferred, most), MOST_COLUMN_BYTES / rowBytes);
        } else if (inlet.kept() == Inlet.Kept.ELEMENTS) {
            wanted = Math.min(preferred, MOST_KEPT_ITEMS);
        } else {
            wanted = preferred / (recycles && inlet.kept() == Inlet.Kept.NOTHING ? ITEM_DIVISOR : FRESH_ITEM_DIVISOR);
        }
        int concurrency = sizes.concurrency();
        // Each column of a row is held until its result, of one value or more, has been emitted.
        long mostWeight =
                heapBytes / HEAP_DIVISOR / Double.BYTES / (plan.inputs().size() + 1);
        if (maxValues.isEmpty()) {
            wanted = Math.min(wanted, mostWeight / (concurrency + 1) / (grain.vector() ? arrayWeight : 1));
        }
        int grains = (int) Math.max(1, Math.min(Math.min(wanted, MOST_GRAINS), sizes.mostGrains()));
        long fullWeight = grain.vector() ? (long) grains * arrayWeight : Math.max(grains, arrayWeight);
        long budget = Math.min((concurrency + 1) * fullWeight, Math.max(mostWeight, 2 * fullWeight));
        return new BatchLimits(grains, concurrency, items ? 1 : arrayWeight, budget, recycles);
    }

    private static boolean returnsRows(Plan plan) {
        return plan.terminals().stream()
                .anyMatch(terminal -> terminal instanceof Terminal.Values || terminal instanceof Terminal.Survivors);
    }

    /** Such a batch has no output for each row, and so has twice the rows in the same memory. */
    private static boolean returnsOnlyCounts(Chain<?, ?> chain, Plan plan) {
        return plan.inputs().size() == 1
                && plan.terminals().get(0) instanceof Terminal.Histogram
                && !(chain.outlet() instanceof TappedOutlet)
                && chain.inlet().kept() != Inlet.Kept.LABELS
                && !chain.outlet().trigger().countsRows();
    }

    /**
     * Returns the elements in a full batch. One of near-empty arrays leaves at half the budget, so that there is always
     * either room to prefetch or work to do.
     */
    int elements() {
        return (int) Math.min(Integer.MAX_VALUE, budget / 2 / leastWeight + 1);
    }

    /** Refuses an array whose slices, which are all under way at once, would crowd the heap. */
    void requireFewSlices(int length) {
        long slices = length / grains;
        long most = slices < 2 ? 1 : Runtime.getRuntime().maxMemory() / HEAP_DIVISOR / SLICE_BYTES;
        if (slices > most) {
            throw new IllegalArgumentException("An array of " + length + " values would be " + slices + " batches of "
                    + grains + ", and this heap allows " + most + "; raise batching's maxValues, or memoryLimit");
        }
    }

    long weight(int elements, int rows) {
        return Math.max(rows, (long) elements * leastWeight);
    }
}
