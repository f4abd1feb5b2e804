package io.gpuflux.scheduler.internal.dispatch;

import io.gpuflux.scheduler.internal.plan.Batch;
import io.gpuflux.scheduler.internal.plan.Plan;
import io.gpuflux.scheduler.internal.plan.Result;

/** The JVM back end, as dispatch sees it. */
public interface Jvm {
    /** Compiles a plan's loops on this thread, unless they are cached. */
    void prepare(Plan plan);

    Runner newRunner();

    /** One thread's way into the back end. */
    interface Runner {
        Result run(Plan plan, Batch batch);

        /** Runs a batch in which nothing throws, so that the result is never {@link Result.Flagged}. */
        Result runUnchecked(Plan plan, Batch batch);
    }
}
