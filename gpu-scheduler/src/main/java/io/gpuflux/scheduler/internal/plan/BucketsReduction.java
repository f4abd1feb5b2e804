package io.gpuflux.scheduler.internal.plan;

import io.gpuflux.scheduler.internal.bins.Binning;
import java.util.Arrays;

/** Lists each cell's bucket codes, with their sum and extremes, and then counts the codes of the large cells. */
final class BucketsReduction implements Reduction {
    /** A power of two. The buckets of a cell share so many counters, as a ring. */
    private static final int RING = 4096;

    /** A smaller cell has nearly as many buckets as rows, so counting them first would save the drain nothing. */
    private static final int FEWEST_ROWS_TO_COUNT = 512;

    private final Cells cells;
    private final int[] codes;
    private final int[] ends;
    private final double[] summaries;

    BucketsReduction(Cells cells) {
        this.cells = cells;
        this.codes = new int[cells.rows()];
        this.ends = cells.starts().clone();
        this.summaries = Output.Tallied.noSummaries(cells.count());
    }

    @Override
    public void add(Output output, int firstRow, int rows) {
        int[] rowCodes = ((Output.Bucketed) output).codes();
        double[] values = ((Output.Bucketed) output).values();
        int[] cellOfRow = cells.cellOfRow();
        int[] listed = codes;
        int[] next = ends;
        double[] all = summaries;
        for (int row = 0; row < rows; row++) {
            int cell = cellOfRow[firstRow + row];
            if (cell != Cells.NONE) {
                listed[next[cell]++] = rowCodes[row];
                Output.Tallied.summarize(all, cell, values[row]);
            }
        }
    }

    @Override
    public Output finish() {
        int largest = 0;
        for (int cell = 0; cell < cells.count(); cell++) {
            largest = Math.max(largest, cells.size(cell));
        }
        if (largest < FEWEST_ROWS_TO_COUNT) {
            return new Output.Tallied(cells.starts(), codes, null, summaries);
        }
        int[] starts = new int[cells.count() + 1];
        int[] counts = new int[codes.length];
        int[] counters = new int[Binning.FIRST_BUCKET + RING];
        for (int cell = 0; cell < cells.count(); cell++) {
            int from = starts[cell];
            int to = from + cells.size(cell);
            System.arraycopy(codes, cells.starts()[cell], codes, from, to - from);
            Arrays.fill(counts, from, to, 1);
            starts[cell + 1] = to - from < FEWEST_ROWS_TO_COUNT ? to : count(codes, counts, from, to, counters);
        }
        return new Output.Tallied(starts, codes, counts, summaries);
    }

    /**
     * Replaces a range of codes by the distinct ones with their counts, and returns where those end. If the buckets go round
     * the ring, it changes nothing. It leaves the counters at zero.
     */
    private static int count(int[] codes, int[] counts, int from, int to, int[] counters) {
        int lowest = Integer.MAX_VALUE;
        int highest = 0;
        for (int i = from; i < to; i++) {
            int code = codes[i];
            if (code < Binning.FIRST_BUCKET) {
                counters[code]++;
            } else {
                counters[Binning.FIRST_BUCKET + (code & (RING - 1))]++;
                lowest = Math.min(lowest, code);
                highest = Math.max(highest, code);
            }
        }
        int touched = Math.max(0, highest - lowest + 1);
        if (touched > RING) {
            Arrays.fill(counters, 0);
            return to;
        }
        int next = from;
        for (int i = 0; i < Binning.FIRST_BUCKET + touched; i++) {
            int code = i < Binning.FIRST_BUCKET ? i : lowest + i - Binning.FIRST_BUCKET;
            int slot = i < Binning.FIRST_BUCKET ? i : Binning.FIRST_BUCKET + (code & (RING - 1));
            if (counters[slot] > 0) {
                codes[next] = code;
                counts[next++] = counters[slot];
                counters[slot] = 0;
            }
        }
        return next;
    }
}
