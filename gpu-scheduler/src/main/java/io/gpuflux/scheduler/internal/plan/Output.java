package io.gpuflux.scheduler.internal.plan;

import io.gpuflux.scheduler.internal.bins.Tally;
import java.util.List;

/** What one {@link Terminal} makes of a batch. It is all on the Java heap, and belongs to the receiver. */
public sealed interface Output {
    /** An array for each piece: the one that {@link Batch#newOutput} gave, or exactly the piece's survivors. */
    record Arrays(List<Object> arrays) implements Output {}

    /** A histogram's counts. Only for a batch that is {@link Batch#aggregable}. */
    record Counted(Tally tally) implements Output {}

    /** A histogram's code and summand for every row, for the subscription to count. It suits any batch. */
    @SuppressWarnings("ArrayRecordComponent")
    record Bucketed(int[] codes, double[] values) implements Output {}
}
