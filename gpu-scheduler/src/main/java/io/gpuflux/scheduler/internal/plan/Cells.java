package io.gpuflux.scheduler.internal.plan;

/**
 * A batch's rows, sorted into <em>cells</em>. The rows of a cell go to the same results, as those of one key in one
 * window do, so each terminal need only give one aggregate for all of them. The arrays may be longer than is needed.
 *
 * @param count the cells
 * @param starts where each cell begins in {@code rows}, and after those where the last one ends
 * @param rows the rows' places in the batch, cell by cell
 */
@SuppressWarnings("ArrayRecordComponent")
public record Cells(int count, int[] starts, int[] rows) {
    public int size(int cell) {
        return starts[cell + 1] - starts[cell];
    }
}
