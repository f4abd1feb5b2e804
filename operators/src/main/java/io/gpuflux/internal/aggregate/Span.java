package io.gpuflux.internal.aggregate;

import io.gpuflux.internal.io.SampleColumns;
import io.gpuflux.internal.stream.Arrivals;
import io.gpuflux.scheduler.internal.plan.Batch;
import io.gpuflux.scheduler.internal.plan.Result;

/**
 * Consecutive samples of one batch: all of it, or one piece where their keys are needed.
 *
 * @param inResult where the first stands in the result
 * @param inWork where the first stands among the arrivals
 */
public record Span(
        Result result,
        int inResult,
        int size,
        Arrivals arrivals,
        int inWork,
        Batch batch,
        Object[][] columns,
        int piece) {
    public long arrival(int sample) {
        return arrivals.of(inWork + sample);
    }

    /** Returns the piece's keys, from the batch's offset on. */
    public Object[] keys() {
        return (Object[]) columns[SampleColumns.KEYS][piece];
    }

    /** Returns the piece's times, from the batch's offset on. */
    public long[] times() {
        return (long[]) columns[SampleColumns.TIMES][piece];
    }
}
