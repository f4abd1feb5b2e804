package io.gpuflux.scheduler.internal.device;

import io.gpuflux.scheduler.internal.backend.Counting;
import io.gpuflux.scheduler.internal.device.codegen.BatchLayout;
import io.gpuflux.scheduler.internal.device.codegen.DevicePlan;
import io.gpuflux.scheduler.internal.device.runtime.Resident;
import io.gpuflux.scheduler.internal.expr.Captures;
import io.gpuflux.scheduler.internal.plan.Batch;
import java.util.LongSummaryStatistics;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;

/**
 * Decides whether a batch fits in a device's memory, beside the plan's matrices and tables, and which form it takes.
 * All the device's workers share it.
 */
final class BatchPlanner {
    /** A batch takes at most this share of the free memory, so that a copy in, a kernel and a copy out can overlap. */
    private static final int OVERLAPPING = 3;

    /** After a batch whose buckets were too far apart for the counters, this many are counted on the host. */
    private static final int BATCHES_AFTER_OVERRUN = 16;

    private static final int MOST_ROWS = 1 << 28;

    /** The memory that the residents leave, and the staging memory that their upload needs. */
    private record Room(long bytes, long chunk) {}

    private final DevicePlan plan;
    private final long memory;
    private final boolean staged;
    private final AtomicInteger batchesNotToCount = new AtomicInteger();

    /** With {@code staged}, whatever crosses goes through one buffer on the host. */
    BatchPlanner(DevicePlan plan, long memory, boolean staged) {
        this.plan = plan;
        this.memory = memory;
        this.staged = staged;
    }

    /** Returns the most grains in a batch with such captured values, or 0 if not even one fits. */
    int largestBatch(Captures captures) {
        Room free = free(captures);
        Room share = new Room(free.bytes() / OVERLAPPING, free.chunk());
        if (!fits(sized(1), free)) {
            return 0;
        }
        int largest = 1;
        for (int more = Integer.highestOneBit(MOST_ROWS / plan.grain.widest()); more > 0; more /= 2) {
            int grains = largest + more;
            if (fits(sized(grains), share)) {
                largest = grains;
            }
        }
        return largest;
    }

    /**
     * Gives both sizes, for a plan whose largest batch is 0.
     *
     * @param limited whether it is the scheduler's limit that bounds the memory, and not the device
     */
    String whyNothingFits(Captures captures, boolean limited) {
        Room free = free(captures);
        BatchLayout smallest = sized(1);
        if (largestBuffer(smallest) > plan.largestBuffer) {
            return "one batch needs " + largestBuffer(smallest) + " bytes of one buffer, but the largest allocation is "
                    + plan.largestBuffer + " bytes";
        }
        return "one batch needs " + (memory - free.bytes() + totalBytes(smallest, free)) + " bytes of memory, but the "
                + (limited ? "memory limit is " : "device has ") + memory + " bytes";
    }

    /** Returns the largest form that a batch of so many grains may need. */
    private BatchLayout sized(int grains) {
        int period = plan.needsPositions() ? BatchLayout.NO_PERIOD : Integer.MAX_VALUE;
        return new BatchLayout(plan, false, width(grains), grains, period);
    }

    BatchLayout choose(Batch batch) {
        return reducing(countedOrNot(batch), batch);
    }

    private BatchLayout reducing(BatchLayout plain, Batch batch) {
        BatchLayout reducing = plain.reducing(batch);
        return reducing.equals(plain) || fits(reducing, free(batch.captures())) ? reducing : plain;
    }

    private BatchLayout countedOrNot(Batch batch) {
        long rows = (long) plan.grain.inBatch(batch) * plan.grain.outputs();
        // A tuning that says where to count takes the counters' size out of the decision.
        if (plan.canCount() && Counting.pays(batch, rows, plan.forcesCounters ? 0 : plan.counterSlots())) {
            BatchLayout counted = layout(batch, true);
            if (fits(counted, free(batch.captures())) && batchesNotToCount.updateAndGet(n -> Math.max(0, n - 1)) == 0) {
                return counted;
            }
        }
        return layout(batch, false);
    }

    /** Returns the form for a batch whose buckets were too far apart for the counters. */
    BatchLayout afterOverrun(Batch batch) {
        batchesNotToCount.set(BATCHES_AFTER_OVERRUN);
        return reducing(layout(batch, false), batch);
    }

    private BatchLayout layout(Batch batch, boolean counting) {
        int grains = plan.grain.inBatch(batch);
        BatchLayout wide = new BatchLayout(plan, counting, width(grains), grains, period(batch));
        return !plan.grain.vector() || fits(wide, free(batch.captures()))
                ? wide
                : new BatchLayout(plan, counting, 1, grains, wide.period);
    }

    /** A pass for each of a few vectors costs less than one with most of its lanes idle. */
    private int width(int grains) {
        int width = plan.geometry.width();
        return !plan.grain.vector() || grains > Math.max(1, width / 4) ? width : 1;
    }

    /** Kernels can work positions out if all the pieces have one length, and that is at least a vector's. A scan's always have one. */
    private int period(Batch batch) {
        if (!(plan.needsPositions() || plan.scans(0)) || batch.pieces() <= 1) {
            return Integer.MAX_VALUE;
        }
        int length = batch.length(0);
        if (plan.scans(0)) {
            return length;
        }
        boolean even = IntStream.range(1, batch.pieces()).allMatch(piece -> batch.length(piece) == length);
        return even && length >= plan.geometry.width() ? length : BatchLayout.NO_PERIOD;
    }

    private Room free(Captures captures) {
        LongSummaryStatistics bytes =
                plan.residents(captures).stream().mapToLong(Resident::bytes).summaryStatistics();
        return new Room(memory - bytes.getSum(), Resident.chunkBytes(Math.max(0, bytes.getMax())));
    }

    private boolean fits(BatchLayout layout, Room free) {
        return largestBuffer(layout) <= plan.largestBuffer && totalBytes(layout, free) <= free.bytes();
    }

    private long totalBytes(BatchLayout layout, Room free) {
        long crossing = Math.max(layout.inputBytes, layout.outputBytes);
        long total = layout.inputBytes + layout.outputBytes + (staged ? Math.max(crossing, free.chunk()) : 0);
        for (long bytes : layout.scratchBytes.values()) {
            total += bytes;
        }
        return total;
    }

    private static long largestBuffer(BatchLayout layout) {
        long largest = Math.max(layout.inputBytes, layout.outputBytes);
        for (long bytes : layout.scratchBytes.values()) {
            largest = Math.max(largest, bytes);
        }
        return largest;
    }
}
