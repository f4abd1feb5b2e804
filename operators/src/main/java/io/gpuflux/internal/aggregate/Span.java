package io.gpuflux.internal.aggregate;

import io.gpuflux.internal.stream.Labels;
import io.gpuflux.internal.stream.PendingResult;
import io.gpuflux.scheduler.internal.plan.Batch;
import io.gpuflux.scheduler.internal.plan.Output;
import io.gpuflux.scheduler.internal.plan.Result;

/**
 * Consecutive samples of one batch: all of it, or one piece where their labels are needed.
 *
 * @param inResult where the first stands in the result
 * @param inInput where the first stands among all the samples of the input, which may have several slices
 */
public record Span(PendingResult input, Batch batch, Result result, int piece, int inResult, int inInput, int size) {
    public long arrival(int sample) {
        return input.arrivals().of(inInput + sample);
    }

    /** Whether a part of it can be counted, which is not so once a back end has added its samples up. */
    public boolean divisible() {
        return result.output(0) instanceof Output.Bucketed;
    }

    /** Returns the piece's keys and times. The span's begin at the batch's offset. */
    public Labels labels() {
        return input.labels(piece);
    }
}
