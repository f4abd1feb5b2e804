package io.gpuflux.scheduler.internal.plan;

import io.gpuflux.scheduler.internal.bins.Tally;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What one {@link Terminal} makes of a batch. It is all on the Java heap, and belongs to the receiver. */
public sealed interface Output {
    /** Whether it is an aggregate's output for each row, which has yet to be added up. */
    default boolean isByRow() {
        return this instanceof Bucketed || this instanceof Sampled || this instanceof Marked;
    }

    /** An array for each piece: the one that {@link Batch#newOutput} gave, or exactly the piece's survivors. */
    record Arrays(List<Object> arrays) implements Output {}

    /** For each piece, exactly its survivors and their positions in its whole array. */
    record Selected(List<int[]> indexes, List<Object> values) implements Output {}

    /** A histogram's counts. Only for a batch that is {@link Batch#aggregable}. */
    record Counted(Tally tally) implements Output {}

    /** A histogram's code and summand for every row, for the subscription to count. It suits any batch. */
    @SuppressWarnings("ArrayRecordComponent")
    record Bucketed(int[] codes, double[] values) implements Output {}

    /**
     * A histogram's counts in each of a batch's {@link Cells}. The arrays may be longer than is needed.
     *
     * @param starts where each cell's codes and counts begin, and after those where the last cell's end
     * @param codes in no order, and not always distinct within a cell
     * @param counts how often each of those stands; null if each stands once
     * @param summaries three for each cell: the sum, minimum and maximum of its finite samples, as in a {@link Tally}
     */
    @SuppressWarnings("ArrayRecordComponent")
    record Tallied(int[] starts, int[] codes, int @Nullable [] counts, double[] summaries) implements Output {
        private static final int SUMMARY = 3;

        /** Returns the summaries of so many cells with no samples. */
        public static double[] noSummaries(int cells) {
            double[] summaries = new double[SUMMARY * cells];
            for (int cell = 0; cell < cells; cell++) {
                summarize(summaries, cell, 0, Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY);
            }
            return summaries;
        }

        /** Sets a cell's summary. */
        public static void summarize(double[] summaries, int cell, double sum, double min, double max) {
            summaries[SUMMARY * cell] = sum;
            summaries[SUMMARY * cell + 1] = min;
            summaries[SUMMARY * cell + 2] = max;
        }

        /** Adds a summand to a cell's summary. One well-predicted test passes over all but NaNs and new extremes. */
        static void summarize(double[] summaries, int cell, double value) {
            int at = SUMMARY * cell;
            if (value > summaries[at + 1] && value < summaries[at + 2]) {
                summaries[at] += value;
            } else if (!Double.isNaN(value)) {
                summarize(
                        summaries,
                        cell,
                        summaries[at] + value,
                        Math.min(summaries[at + 1], value),
                        Math.max(summaries[at + 2], value));
            }
        }

        public double sum(int cell) {
            return summaries[SUMMARY * cell];
        }

        public double min(int cell) {
            return summaries[SUMMARY * cell + 1];
        }

        public double max(int cell) {
            return summaries[SUMMARY * cell + 2];
        }
    }

    /** For every row, 1 if it counts and otherwise 0; null if all rows count. It suits any batch. */
    @SuppressWarnings("ArrayRecordComponent")
    record Marked(byte @Nullable [] counts) implements Output {}

    /** The rows that count, in each of a batch's {@link Cells}, or as one number for an aggregable batch. */
    @SuppressWarnings("ArrayRecordComponent")
    record Totalled(int[] counts) implements Output {}

    /** Every row's sample: NaN if it is dropped, and an infinity if it is not finite. It suits any batch. */
    @SuppressWarnings("ArrayRecordComponent")
    record Sampled(double[] samples) implements Output {}

    /** The moments of each piece, of each of a batch's {@link Cells}, or of a whole aggregable batch. */
    @SuppressWarnings("ArrayRecordComponent")
    record Summarized(Moments[] moments) implements Output {}
}
