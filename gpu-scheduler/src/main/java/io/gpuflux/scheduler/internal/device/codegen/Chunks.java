package io.gpuflux.scheduler.internal.device.codegen;

import io.gpuflux.scheduler.internal.plan.Batch;
import io.gpuflux.scheduler.internal.plan.Cells;
import io.gpuflux.scheduler.internal.plan.Grain;
import io.gpuflux.scheduler.internal.support.Rounding;
import java.util.function.IntUnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * How a batch's rows are shared out for a reduction on the device. Each <em>part</em> of the batch has its own
 * aggregates: a cell, a piece, or all of it. A large part is cut into several chunks, whose results the host merges.
 */
public final class Chunks {
    /** Enough to outweigh a group's tree and its results, and few enough for a large batch to keep a GPU busy.
     * A place in a chunk fits 16 bits. */
    private static final int MOST_ROWS = 8192;

    final int parts;
    final int count;

    /** For each chunk, where it begins and ends. */
    final int[] bounds;

    /** The cells whose list of rows the bounds refer to; null where they refer to the rows themselves. */
    final @Nullable Cells cells;

    private final int[] firstChunks;

    private Chunks(int parts, IntUnaryOperator starts, @Nullable Cells cells) {
        this.parts = parts;
        this.cells = cells;
        firstChunks = new int[parts + 1];
        for (int part = 0; part < parts; part++) {
            int rows = starts.applyAsInt(part + 1) - starts.applyAsInt(part);
            firstChunks[part + 1] = firstChunks[part] + (int) Rounding.divideUp(rows, MOST_ROWS);
        }
        count = firstChunks[parts];
        bounds = new int[2 * count];
        for (int part = 0, bound = 0; part < parts; part++) {
            int end = starts.applyAsInt(part + 1);
            for (int from = starts.applyAsInt(part); from < end; from += MOST_ROWS) {
                bounds[bound++] = from;
                bounds[bound++] = Math.min(from + MOST_ROWS, end);
            }
        }
    }

    /** Returns a batch's chunks, or null if the plan has nothing to reduce, or the batch does not allow it. */
    public static @Nullable Chunks of(DevicePlan plan, Batch batch) {
        Cells cells = plan.reducesCells ? batch.cells() : null;
        if (cells != null) {
            return new Chunks(cells.count(), cell -> cells.starts()[cell], cells);
        } else if (plan.reducesPieces) {
            return new Chunks(batch.pieces(), piece -> start(plan.grain, batch, piece), null);
        } else if (plan.reducesBatches && batch.aggregable()) {
            return new Chunks(1, end -> start(plan.grain, batch, end * batch.pieces()), null);
        }
        return null;
    }

    /** Returns the rows that the pieces before one give the terminals. */
    static int start(Grain grain, Batch batch, int piece) {
        return grain.vector() ? piece * grain.outputs() : batch.start(piece);
    }

    /** Returns a part's first chunk, which is where the chunks of the part before it end. */
    int first(int part) {
        return firstChunks[part];
    }

    /** Returns the rows in the list of the cells. */
    int sortedRows() {
        return cells == null ? 0 : cells.rows();
    }
}
