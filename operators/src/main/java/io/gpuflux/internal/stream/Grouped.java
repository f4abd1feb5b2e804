package io.gpuflux.internal.stream;

import io.gpuflux.scheduler.internal.plan.Cells;
import java.util.Arrays;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A batch's rows in cells, which are in the order of their first rows. A row that a filter dropped is in no cell.
 *
 * @param labels each cell's key, and a time that stands for all its rows
 * @param rowOfCell each cell's only row, if they have been taken apart
 * @param rowTimes each row's own time, if the cells may have to be taken apart again
 * @param rows the rows that were sorted: all of the batch, or those before the one that failed
 * @param failure what that row's key or time threw
 */
@SuppressWarnings("ArrayRecordComponent")
public record Grouped(
        Cells cells,
        Labels labels,
        int @Nullable [] rowOfCell,
        long @Nullable [] rowTimes,
        int rows,
        @Nullable Throwable failure) {

    /** Returns the same rows, each in a cell of its own. */
    public Grouped eachRow() {
        int[] cellOfRow = cells.cellOfRow();
        long[] times = Objects.requireNonNull(rowTimes);
        int[] kept = IntStream.range(0, rows)
                .filter(row -> cellOfRow[row] != Cells.NONE)
                .toArray();
        Labels own = new Labels(new Object[kept.length], new long[kept.length]);
        Arrays.setAll(own.keys(), cell -> labels.keys()[cellOfRow[kept[cell]]]);
        Arrays.setAll(own.times(), cell -> times[kept[cell]]);
        int[] ownCells = new int[cellOfRow.length];
        Arrays.fill(ownCells, Cells.NONE);
        for (int cell = 0; cell < kept.length; cell++) {
            ownCells[kept[cell]] = cell;
        }
        return new Grouped(Cells.of(kept.length, ownCells), own, kept, null, rows, failure);
    }
}
