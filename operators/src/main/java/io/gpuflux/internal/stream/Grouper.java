package io.gpuflux.internal.stream;

import io.gpuflux.scheduler.internal.plan.Batch;
import io.gpuflux.scheduler.internal.plan.Stage;
import org.jspecify.annotations.Nullable;

/** Sorts the rows of an outlet's batches into cells. Immutable: workers call it, for many batches at once. */
public interface Grouper {
    /** Whether the outlet may have to take a batch's cells apart again, so that it needs the output of every row. */
    boolean keepsRows(Batch batch);

    /** Returns the stage that tells a plan of the cells. */
    Stage.Group stage();

    /**
     * Sorts a batch of a pending result. What a key or a time throws is part of the answer.
     *
     * @param rowsBefore the rows of the stream before the batch
     * @param kept for each row, 0 if a filter dropped it; null if none did
     */
    Grouped group(PendingResult input, Batch batch, long rowsBefore, byte @Nullable [] kept);
}
