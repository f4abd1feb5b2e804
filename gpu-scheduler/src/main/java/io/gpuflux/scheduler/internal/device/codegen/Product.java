package io.gpuflux.scheduler.internal.device.codegen;

import io.gpuflux.scheduler.DeviceInfo;
import io.gpuflux.scheduler.Tuning;
import io.gpuflux.scheduler.Tuning.Shape;
import io.gpuflux.scheduler.Tuning.SpmvKernel;
import io.gpuflux.scheduler.internal.plan.Csr;
import io.gpuflux.scheduler.internal.support.Rounding;

/**
 * How one matrix is laid over work-items. The work is a number of <em>tiles</em>: rows, groups' worth of rows, or
 * stretches of so many <em>steps</em>, where each entry and each row's end is a step.
 *
 * @param lanes the work-items that share a row
 * @param tileSteps the steps in a tile; 0 where tiles are made of whole rows
 */
public record Product(SpmvKernel kernel, int lanes, int tileSteps) {
    private static final int CPU_TILE_STEPS = 4096;
    private static final int GPU_TILE_STEPS = 16;

    /** Up to this mean length, a row is too short to share. */
    private static final int SHORT_ROW = 6;

    /** If the longest row would give each of its work-items more entries than this, it keeps its neighbours waiting. */
    private static final int MOST_ENTRIES_FOR_A_LANE = 64;

    static Product choose(Csr matrix, Shape shape, int groupSize, Tuning tuning, DeviceInfo device) {
        int mean = matrix.entries() / Math.max(1, matrix.rows());
        int lanes = tuning.lanesPerRow().orElse(Math.min(groupSize, Math.max(2, Integer.highestOneBit(mean / 2))));
        SpmvKernel usual;
        if (tuning.lanesPerRow().isPresent()) {
            usual = SpmvKernel.LANES;
        } else if (shape == Shape.CPU) {
            // Spans of whole rows are already even, unless one row is more than a core's share.
            long share = ((long) matrix.entries() + matrix.rows()) / device.computeUnits();
            usual = matrix.longestRow() > Math.max(share, CPU_TILE_STEPS) ? SpmvKernel.MERGE : SpmvKernel.ROW;
        } else if (matrix.longestRow() > MOST_ENTRIES_FOR_A_LANE * (mean <= SHORT_ROW ? 1 : lanes)) {
            usual = SpmvKernel.MERGE;
        } else {
            usual = mean <= SHORT_ROW ? SpmvKernel.ROW : SpmvKernel.LANES;
        }
        SpmvKernel kernel = tuning.spmvKernel().orElse(usual);
        boolean splits = kernel == SpmvKernel.MERGE || (kernel == SpmvKernel.ROW && shape == Shape.CPU);
        int steps = tuning.itemsPerWorkItem().orElse(shape == Shape.CPU ? CPU_TILE_STEPS : GPU_TILE_STEPS);
        return new Product(kernel, kernel == SpmvKernel.LANES ? lanes : 1, splits ? steps : 0);
    }

    boolean splits() {
        return tileSteps > 0;
    }

    public boolean carries() {
        return kernel == SpmvKernel.MERGE;
    }

    public int tiles(RowBlock block, int groupSize) {
        int rows = block.rows();
        if (splits()) {
            return (int) Rounding.divideUp((long) rows + block.entries(), tileSteps);
        }
        return kernel == SpmvKernel.LANES ? (int) Rounding.divideUp(rows, groupSize / lanes) : rows;
    }

    @Override
    public String toString() {
        return switch (kernel) {
            case ROW -> splits() ? "ROW, whole rows in spans of equal work" : "ROW, a work-item for each row";
            case LANES -> "LANES, " + lanes + " work-items for each row";
            case MERGE -> "MERGE, " + tileSteps + " rows plus entries at a time";
        };
    }
}
