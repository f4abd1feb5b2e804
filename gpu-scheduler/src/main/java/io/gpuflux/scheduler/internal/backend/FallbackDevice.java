package io.gpuflux.scheduler.internal.backend;

import io.gpuflux.scheduler.Tuning;
import io.gpuflux.scheduler.internal.plan.Batch;
import io.gpuflux.scheduler.internal.plan.Plan;
import io.gpuflux.scheduler.internal.plan.Result;

/**
 * The one device that every scheduler has, and that can run any plan: the JVM. It takes the batches that no other
 * device can, so its own failures are final. It also finds the exception behind a batch that any device has flagged.
 */
public interface FallbackDevice extends Device {
    @Override
    DirectRunner newRunner();

    /** A runner that needs no tuning and no watch, so that any thread can simply call it. */
    interface DirectRunner extends Runner {
        /** Returns a batch's result, or {@link Result.Flagged} if Java would have thrown for some row. */
        Result run(Plan plan, Batch batch);

        @Override
        default Result run(Plan plan, Tuning tuning, Batch batch, Watch watch) {
            return run(plan, batch);
        }

        /** Runs a batch in which nothing throws, so that the result is never {@link Result.Flagged}. */
        Result runUnchecked(Plan plan, Batch batch);
    }
}
