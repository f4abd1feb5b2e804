package io.gpuflux.scheduler.internal.plan;

import io.gpuflux.scheduler.internal.bins.Tally;
import java.util.List;

/** What a back end makes of a batch. It is all on the Java heap, and belongs to the receiver. */
public sealed interface Result {
    /**
     * An array for each piece. If the plan filters, it holds exactly the piece's survivors; otherwise it is the one that
     * {@link Batch#newOutput} gave.
     */
    record Arrays(List<Object> arrays) implements Result {}

    /** The counts of each column. Only for a batch that goes to {@link Batch#oneHistogram one histogram}. */
    record Counted(List<Tally> tallies) implements Result {}

    /** For each column, the last body's code and value of every row, for the host to count. Fits any batch. */
    record Bucketed(List<int[]> codes, List<double[]> values) implements Result {}

    /** Java would have thrown for some row, so the results are void. */
    record Flagged() implements Result {}
}
