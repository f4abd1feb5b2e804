package io.gpuflux.scheduler.internal.plan;

import io.gpuflux.scheduler.internal.bins.Tally;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What one {@link Terminal} makes of a batch. It is all on the Java heap, and belongs to the receiver. */
public sealed interface Output {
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
     * @param summaries three for each cell: the sum, minimum and maximum of its finite samples, as in a {@link Tally}
     */
    @SuppressWarnings("ArrayRecordComponent")
    record Tallied(int[] starts, int[] codes, int[] counts, double[] summaries) implements Output {
        public static final int SUMMARY = 3;

        /** Returns one with no counts yet, for its maker to fill. */
        public static Tallied withRoom(int cells, int entries) {
            return new Tallied(new int[cells + 1], new int[entries], new int[entries], new double[SUMMARY * cells]);
        }

        /** Ends the next cell after so many entries in all. */
        public void end(int cell, int entries, double sum, double min, double max) {
            starts[cell + 1] = entries;
            summaries[SUMMARY * cell] = sum;
            summaries[SUMMARY * cell + 1] = min;
            summaries[SUMMARY * cell + 2] = max;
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
