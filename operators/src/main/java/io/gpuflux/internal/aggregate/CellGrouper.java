package io.gpuflux.internal.aggregate;

import io.gpuflux.internal.stream.Grouped;
import io.gpuflux.internal.stream.Grouper;
import io.gpuflux.internal.stream.PendingResult;
import io.gpuflux.scheduler.internal.plan.Batch;
import io.gpuflux.scheduler.internal.plan.Stage;
import org.jspecify.annotations.Nullable;

/** Sorts batches by the labels that a labeller finds, as a window's rule allows. */
public record CellGrouper(Labeller labeller, CellRule rule) implements Grouper {
    @Override
    public boolean keepsRows(Batch batch) {
        return switch (rule.doubt()) {
            case NONE -> false;
            case BETWEEN_ELEMENTS -> batch.itemwise() || batch.pieces() > 1;
            case ANY_ROW -> true;
        };
    }

    @Override
    public Stage.Group stage() {
        String note =
                rule.doubt() == CellRule.Doubt.BETWEEN_ELEMENTS ? " (a device counts only a batch of one block)" : "";
        return new Stage.Group("cell of key and window" + note, rule.doubt() != CellRule.Doubt.ANY_ROW);
    }

    @Override
    public Grouped group(PendingResult input, Batch batch, long rowsBefore, byte @Nullable [] kept) {
        CellSorter sorter = new CellSorter(rule, batch.size(), rowsBefore, keepsRows(batch));
        try {
            labeller.label(input, batch, kept, sorter);
        } catch (Throwable thrownByUsersCode) {
            return sorter.finish(thrownByUsersCode);
        }
        return sorter.finish(null);
    }
}
