package io.gpuflux.scheduler.internal.jvm;

import io.gpuflux.scheduler.internal.expr.Node;
import io.gpuflux.scheduler.internal.plan.Output;
import io.gpuflux.scheduler.internal.plan.Terminal;
import org.jspecify.annotations.Nullable;

/** Counts the rows that a mask keeps, or marks each of them where they go to different results. */
final class RowsCollector implements Collector.ByRow {
    private final int mask;
    private final boolean whole;
    private final byte @Nullable [] marks;
    private int filled;
    private int total;

    RowsCollector(Terminal.Count terminal, boolean whole, int rows) {
        this.mask = terminal.mask();
        this.whole = whole;
        this.marks = whole || mask == Node.NONE ? null : new byte[rows];
    }

    @Override
    public void add(Block block) {
        int rows = block.rows();
        if (mask == Node.NONE) {
            total += rows;
        } else if (marks == null) {
            int[] kept = (int[]) block.values(mask);
            for (int row = 0; row < rows; row++) {
                total += kept[row];
            }
        } else {
            int[] kept = (int[]) block.values(mask);
            for (int row = 0; row < rows; row++) {
                marks[filled + row] = (byte) kept[row];
            }
        }
        filled += rows;
    }

    @Override
    public void rewind() {
        filled = 0;
    }

    @Override
    public Output finish() {
        return whole ? new Output.Totalled(new int[] {total}) : new Output.Marked(marks);
    }
}
