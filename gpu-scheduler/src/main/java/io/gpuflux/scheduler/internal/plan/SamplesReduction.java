package io.gpuflux.scheduler.internal.plan;

import java.util.Arrays;

/** Takes each cell's {@link Moments}. */
final class SamplesReduction implements Reduction {
    // A cell's figures lie side by side, in a cache line's worth of one array.
    private static final int MIN = 0;
    private static final int MAX = 1;
    private static final int PIVOT = 2;
    private static final int SUM = 3;
    private static final int DISTANCES = 4;
    private static final int SQUARES = 5;
    private static final int DROPPED = 6;
    private static final int NON_FINITE = 7;
    private static final int FIGURES = 8;

    private final Cells cells;
    private final double[] figures;

    SamplesReduction(Cells cells) {
        this.cells = cells;
        this.figures = new double[FIGURES * cells.count()];
        for (int at = 0; at < figures.length; at += FIGURES) {
            figures[at + MIN] = Double.POSITIVE_INFINITY;
            figures[at + MAX] = Double.NEGATIVE_INFINITY;
        }
    }

    @Override
    public void add(Output output, int firstRow, int rows) {
        double[] samples = ((Output.Sampled) output).samples();
        int[] cellOfRow = cells.cellOfRow();
        double[] all = figures;
        for (int row = 0; row < rows; row++) {
            int at = FIGURES * cellOfRow[firstRow + row];
            double value = samples[row];
            if (at < 0) {
                continue;
            } else if (!(value > all[at + MIN] && value < all[at + MAX])) {
                if (!Double.isFinite(value)) {
                    all[at + (Double.isNaN(value) ? DROPPED : NON_FINITE)]++;
                    continue;
                } else if (all[at + MIN] > all[at + MAX]) {
                    all[at + PIVOT] = value;
                }
                all[at + MIN] = Math.min(all[at + MIN], value);
                all[at + MAX] = Math.max(all[at + MAX], value);
            }
            double distance = value - all[at + PIVOT];
            all[at + SUM] += value;
            all[at + DISTANCES] += distance;
            all[at + SQUARES] += distance * distance;
        }
    }

    @Override
    public Output finish() {
        Moments[] moments = new Moments[cells.count()];
        Arrays.setAll(moments, this::moments);
        return new Output.Summarized(moments);
    }

    private Moments moments(int cell) {
        int at = FIGURES * cell;
        long nonFinite = (long) figures[at + NON_FINITE];
        long count = cells.size(cell) - (long) figures[at + DROPPED] - nonFinite;
        return Moments.about(
                figures[at + PIVOT],
                figures[at + DISTANCES],
                figures[at + SQUARES],
                count,
                nonFinite,
                figures[at + SUM],
                figures[at + MIN],
                figures[at + MAX]);
    }
}
