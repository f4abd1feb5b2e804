package io.gpuflux.internal.stream;

import io.gpuflux.scheduler.internal.support.Rounding;
import java.util.function.LongSupplier;

/**
 * Says how many more arrays or rows fit in a subscription's memory. The size of the next is unknown, so it goes by the
 * mean weight of those that came since it was last asked. That estimate rises at once and falls by half at a time: one
 * small array does not let many large ones in, and one large array is soon forgotten.
 *
 * <p>Only the thread that is requesting uses it.
 */
final class PrefetchBudget {
    private final LongSupplier budget;
    private Batcher.Intake seen = Batcher.Intake.NONE;
    private long estimate = 1;

    PrefetchBudget(LongSupplier budget) {
        this.budget = budget;
    }

    long room(Batcher.Intake intake, long releasedWeight, int heldResults) {
        if (intake.elements() > seen.elements()) {
            long mean = Rounding.divideUp(intake.weight() - seen.weight(), intake.elements() - seen.elements());
            estimate = Math.max(Math.max(1, mean), estimate / 2);
            seen = intake;
        }
        long free = budget.getAsLong() - (intake.weight() - releasedWeight);
        // Two elements may always be under way, however large, so that one's transfer overlaps the other's results.
        return Math.max(free > 0 || heldResults < 2 ? 1 : 0, free / estimate);
    }
}
