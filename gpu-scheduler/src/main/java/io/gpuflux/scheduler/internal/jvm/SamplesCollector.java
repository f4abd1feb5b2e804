package io.gpuflux.scheduler.internal.jvm;

import io.gpuflux.scheduler.internal.expr.Node;
import io.gpuflux.scheduler.internal.plan.Output;
import io.gpuflux.scheduler.internal.plan.Terminal;

/** Gives each row's sample, where the rows go to different stats. */
final class SamplesCollector implements Collector.ByRow {
    private final Terminal.Stats terminal;
    private final double[] marked;
    private int filled;

    SamplesCollector(Terminal.Stats terminal, int rows) {
        this.terminal = terminal;
        this.marked = new double[rows];
    }

    @Override
    public void add(Block block) {
        int rows = block.rows();
        double[] samples = (double[]) block.values(terminal.sample());
        for (int row = 0; row < rows; row++) {
            marked[filled + row] = Double.isNaN(samples[row]) ? Double.POSITIVE_INFINITY : samples[row];
        }
        if (terminal.mask() != Node.NONE) {
            int[] mask = (int[]) block.values(terminal.mask());
            for (int row = 0; row < rows; row++) {
                if (mask[row] == 0) {
                    marked[filled + row] = Double.NaN;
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
        return new Output.Sampled(marked);
    }
}
