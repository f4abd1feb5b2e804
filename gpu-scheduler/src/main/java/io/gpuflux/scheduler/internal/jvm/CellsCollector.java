package io.gpuflux.scheduler.internal.jvm;

import io.gpuflux.scheduler.internal.plan.Cells;
import io.gpuflux.scheduler.internal.plan.Output;
import io.gpuflux.scheduler.internal.plan.Reduction;

/** Reduces each block by cell while it is in the cache, so that no output for every row is ever made. */
final class CellsCollector implements Collector {
    private final ByRow block;
    private final Reduction reduction;
    private int firstRow;

    /** Takes a collector with room for one block. */
    CellsCollector(ByRow block, Cells cells) {
        this.block = block;
        this.reduction = Reduction.of(block.finish(), cells);
    }

    @Override
    public void add(Block rows) {
        block.rewind();
        block.add(rows);
        reduction.add(block.finish(), firstRow, rows.rows());
        firstRow += rows.rows();
    }

    @Override
    public Output finish() {
        return reduction.finish();
    }
}
