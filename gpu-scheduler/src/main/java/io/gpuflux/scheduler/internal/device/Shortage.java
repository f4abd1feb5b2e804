package io.gpuflux.scheduler.internal.device;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.gpuflux.scheduler.DeviceException;
import io.gpuflux.scheduler.internal.backend.Meters;
import io.gpuflux.scheduler.internal.backend.UnfitException;
import io.gpuflux.scheduler.internal.device.runtime.AllocationFailure;
import io.gpuflux.scheduler.internal.plan.Batch;
import io.gpuflux.scheduler.internal.plan.Halves;
import io.gpuflux.scheduler.internal.plan.Plan;
import io.gpuflux.scheduler.internal.plan.Result;
import java.util.function.Function;

/**
 * Keeps one plan running on a device whose memory other processes have taken. A batch that cannot be allocated is
 * halved until it can, and the next batches start from the size that worked. All the device's workers share it.
 *
 * <p>The same goes for a batch that its items' arrays make too large for the device, which was not known when it was cut.
 */
final class Shortage {
    /** The memory may come back, so after this many batches a whole one is tried again. */
    private static final int BATCHES_REMEMBERED = 64;

    /** A smaller batch would save only a few pages. */
    private static final int FEWEST_ROWS = 1024;

    private final Meters meters;

    @GuardedBy("this")
    private int mostGrains = Integer.MAX_VALUE;

    @GuardedBy("this")
    private int batchesLeft;

    Shortage(Meters meters) {
        this.meters = meters;
    }

    Result run(Plan plan, Batch batch, Function<Batch, Result> runner) {
        beginBatch();
        try {
            return runOrHalve(plan, batch, runner);
        } catch (DeviceException | UnfitException e) {
            // The size was not to blame.
            limit(Integer.MAX_VALUE);
            throw e;
        }
    }

    private Result runOrHalve(Plan plan, Batch batch, Function<Batch, Result> runner) {
        int grains = plan.grain().inBatch(batch);
        boolean bringsTables = !batch.tablesBrought().isEmpty();
        if (grains < 2 || (!bringsTables && (long) grains * plan.grain().widest() <= FEWEST_ROWS)) {
            return runner.apply(batch);
        }
        if (grains <= mostGrains()) {
            try {
                return runner.apply(batch);
            } catch (DeviceException e) {
                if (!AllocationFailure.caused(e)) {
                    throw e;
                }
                meters.halvings.incrementAndGet();
            } catch (UnfitException e) {
                if (!bringsTables) {
                    throw e;
                }
            }
            limit((grains + 1) / 2);
        }
        return Halves.run(plan, batch, half -> runOrHalve(plan, half, runner));
    }

    private synchronized void beginBatch() {
        if (batchesLeft > 0 && --batchesLeft == 0) {
            mostGrains = Integer.MAX_VALUE;
        }
    }

    private synchronized int mostGrains() {
        return mostGrains;
    }

    private synchronized void limit(int grains) {
        mostGrains = grains;
        batchesLeft = BATCHES_REMEMBERED;
    }
}
