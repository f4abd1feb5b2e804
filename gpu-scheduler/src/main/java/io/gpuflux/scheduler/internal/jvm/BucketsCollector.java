package io.gpuflux.scheduler.internal.jvm;

import io.gpuflux.scheduler.internal.bins.Binning;
import io.gpuflux.scheduler.internal.expr.Node;
import io.gpuflux.scheduler.internal.plan.Output;
import io.gpuflux.scheduler.internal.plan.Terminal;

/** Gives each row's bucket code and summand, for the subscription to count. */
final class BucketsCollector implements Collector.ByRow {
    private final Terminal.Histogram terminal;
    private final int[] codes;
    private final double[] values;
    private int filled;

    BucketsCollector(Terminal.Histogram terminal, int rows) {
        this.terminal = terminal;
        this.codes = new int[rows];
        this.values = new double[rows];
    }

    @Override
    public void add(Block block) {
        int rows = block.rows();
        long[] buckets = (long[]) block.values(terminal.bucket());
        double[] samples = (double[]) block.values(terminal.sample());
        for (int row = 0; row < rows; row++) {
            codes[filled + row] = (int) buckets[row];
            values[filled + row] = Double.isFinite(samples[row]) ? samples[row] : Double.NaN;
        }
        if (terminal.mask() != Node.NONE) {
            int[] mask = (int[]) block.values(terminal.mask());
            for (int row = 0; row < rows; row++) {
                if (mask[row] == 0) {
                    codes[filled + row] = Binning.DROPPED;
                    values[filled + row] = Double.NaN;
                }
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
        return new Output.Bucketed(codes, values);
    }
}
