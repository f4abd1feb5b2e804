package io.gpuflux.internal.stream;

import io.gpuflux.scheduler.internal.dispatch.Engine.Outcome;
import io.gpuflux.scheduler.internal.plan.Batch;
import io.gpuflux.scheduler.internal.plan.Cells;
import io.gpuflux.scheduler.internal.plan.Output;
import io.gpuflux.scheduler.internal.plan.Reduction;
import io.gpuflux.scheduler.internal.plan.Result;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * Sees one batch through to a result by cell, on workers' threads. Where the cells can be known beforehand, the back end
 * asks for them and reduces by them. Otherwise, as after a filter, the worker does both once the batch has run. The
 * drain reads it after that.
 */
public final class GroupedRun implements Batch.Grouping {
    private final Grouper grouper;
    private final PendingResult input;
    private final Batch batch;
    private final long rowsBefore;
    private final boolean filtered;

    /** An attempt that was given up may race its retry. The first answer stands, so that both use the same cells. */
    private final AtomicReference<@Nullable Grouped> beforehand = new AtomicReference<>();

    private @Nullable Grouped grouped;
    private @Nullable Result byRow;

    GroupedRun(Grouper grouper, PendingResult input, Batch batch, long rowsBefore, boolean filtered) {
        this.grouper = grouper;
        this.input = input;
        this.batch = batch;
        this.rowsBefore = rowsBefore;
        this.filtered = filtered;
    }

    @Override
    public @Nullable Cells cells() {
        if (filtered || grouper.keepsRows(batch)) {
            return null;
        } else if (beforehand.get() == null) {
            beforehand.compareAndSet(null, grouper.group(input, batch, rowsBefore, null));
        }
        return Objects.requireNonNull(beforehand.get()).cells();
    }

    /** Returns the cells that the outcome's result is by. */
    public Grouped grouped() {
        return Objects.requireNonNull(grouped);
    }

    /** Returns the result as it was for each row, if the grouper keeps that. */
    public @Nullable Result byRow() {
        return byRow;
    }

    /** Returns an outcome whose result is by cell. It ends before the first item whose key or time failed. */
    Outcome reduce(Outcome outcome) {
        try {
            return byCell(outcome);
        } catch (Throwable thrown) {
            return new Outcome(batch.head(0), null, FusedSubscriber.deliverable(thrown));
        }
    }

    private Outcome byCell(Outcome outcome) {
        Result result = outcome.result();
        if (result == null) {
            return outcome;
        }
        Batch ran = outcome.batch();
        Grouped known = outcome.error() == null ? beforehand.get() : null;
        byte[] kept = result.output(0) instanceof Output.Marked marked ? marked.counts() : null;
        Grouped sorted = known != null ? known : grouper.group(input, ran, rowsBefore, kept);
        Throwable failure = sorted.failure() == null ? null : FusedSubscriber.deliverable(sorted.failure());
        if (failure != null && (sorted.rows() == 0 || !ran.itemwise())) {
            return new Outcome(ran.head(0), null, failure);
        }
        grouped = sorted;
        byRow = sorted.rowTimes() == null ? null : result;
        Result byCell = Reduction.byCell(result, sorted.cells());
        return failure == null
                ? new Outcome(ran, byCell, outcome.error())
                : new Outcome(ran.head(sorted.rows()), byCell, failure);
    }
}
