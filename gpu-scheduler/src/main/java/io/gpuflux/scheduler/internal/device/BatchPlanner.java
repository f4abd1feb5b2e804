package io.gpuflux.scheduler.internal.device;

import io.gpuflux.scheduler.Tuning.Counters;
import io.gpuflux.scheduler.internal.device.codegen.BatchLayout;
import io.gpuflux.scheduler.internal.device.codegen.DevicePlan;
import io.gpuflux.scheduler.internal.device.codegen.OutputForm;
import io.gpuflux.scheduler.internal.device.runtime.Resident;
import io.gpuflux.scheduler.internal.plan.Batch;
import io.gpuflux.scheduler.internal.plan.Plan;
import java.util.concurrent.atomic.AtomicInteger;

/** Chooses each batch's form, within the memory that the plan's matrices and tables leave. */
final class BatchPlanner {
    /** A batch takes at most this share of the free memory, so that all lanes can work at once. */
    private static final int LANES = 3;

    /** After a batch that went round the ring of counters, this many are counted on the host without trying. */
    private static final int BATCHES_AFTER_OVERRUN = 16;

    private static final int MOST_UNITS = 1 << 28;

    final DevicePlan on;
    private final boolean staged;
    private final long free;
    private final AtomicInteger wideSpread = new AtomicInteger();

    BatchPlanner(DevicePlan on, long memory, boolean staged) {
        this.on = on;
        this.staged = staged;
        // A matrix that stands twice in a chain is on the device once.
        record Identity(Object owner, Object part, long bytes) {}
        long resident = on.residents.stream()
                .map(each -> new Identity(each.owner(), each.part(), each.bytes()))
                .distinct()
                .mapToLong(Identity::bytes)
                .sum();
        long staging =
                staged ? on.residents.stream().mapToLong(Resident::bytes).max().orElse(0) : 0;
        this.free = memory - resident - staging;
    }

    /** Returns the most rows or vectors in a batch, or 0 if not even one fits. */
    int largestBatch(Plan plan) {
        OutputForm sink = plan.binnings().isEmpty() ? OutputForm.ARRAYS : OutputForm.BUCKETS;
        boolean positions = plan.matrices().isEmpty() && plan.last().usesPosition();
        if (!fits(new BatchLayout(plan, on, sink, width(plan, 1), 1, positions))) {
            return 0;
        }
        int fitting = 1;
        for (int more = Integer.highestOneBit(MOST_UNITS / plan.grain().widest()); more > 0; more /= 2) {
            int units = fitting + more;
            BatchLayout footprint = new BatchLayout(plan, on, sink, width(plan, units), units, positions);
            if (footprint.fits(on.largestBuffer, free / LANES, staged)) {
                fitting = units;
            }
        }
        return fitting;
    }

    BatchLayout choose(Plan plan, Batch batch, boolean positions) {
        if (plan.binnings().isEmpty()) {
            return footprint(plan, batch, OutputForm.ARRAYS, positions);
        }
        if (batch.aggregable() && on.geometry.counters() != Counters.HOST) {
            BatchLayout counts = footprint(plan, batch, OutputForm.COUNTS, positions);
            boolean smaller =
                    on.counterBytes <= counts.samples * plan.binnings().size() * BatchLayout.BUCKET_BYTES;
            if ((smaller || on.forcesCounters)
                    && fits(counts)
                    && wideSpread.updateAndGet(n -> Math.max(0, n - 1)) == 0) {
                return counts;
            }
        }
        return footprint(plan, batch, OutputForm.BUCKETS, positions);
    }

    /** Returns the form for a batch whose buckets were too far apart for the counters. */
    BatchLayout afterOverrun(Plan plan, Batch batch, boolean positions) {
        wideSpread.set(BATCHES_AFTER_OVERRUN);
        return footprint(plan, batch, OutputForm.BUCKETS, positions);
    }

    private BatchLayout footprint(Plan plan, Batch batch, OutputForm sink, boolean positions) {
        int units = plan.matrices().isEmpty() ? batch.size() : batch.pieces();
        BatchLayout wide = new BatchLayout(plan, on, sink, width(plan, units), units, positions);
        return plan.matrices().isEmpty() || fits(wide) ? wide : new BatchLayout(plan, on, sink, 1, units, positions);
    }

    /** A pass for each of a few vectors costs less than one with most of its lanes idle. */
    private int width(Plan plan, int units) {
        int width = on.geometry.width();
        return plan.matrices().isEmpty() || units > Math.max(1, width / 4) ? width : 1;
    }

    private boolean fits(BatchLayout footprint) {
        return footprint.fits(on.largestBuffer, free, staged);
    }
}
