package io.gpuflux.internal.window;

import io.gpuflux.internal.aggregate.Footprint;
import io.gpuflux.internal.aggregate.Resumable;
import io.gpuflux.internal.aggregate.Span;
import io.gpuflux.scheduler.internal.bins.Binning;
import io.gpuflux.scheduler.internal.plan.Output;
import org.jspecify.annotations.Nullable;

/** Shows count windows only the rows that a filter in their own run has kept. Every row must have come back. */
record SurvivorsAssigner<R>(WindowAssigner<R> windows) implements WindowAssigner<R> {
    /** A window may take only the first of the rows that it is shown, so looking far ahead would be wasted. */
    private static final int LONGEST_RUN = 64;

    @Override
    public int count(Span span, int from, int to) {
        Output rows = span.result().output(0);
        int first = from;
        while (first < to && isDropped(rows, first)) {
            first++;
        }
        int end = first;
        while (end < Math.min(to, first + LONGEST_RUN) && !isDropped(rows, end)) {
            end++;
        }
        return first == to ? to : windows.count(span, first, end);
    }

    @Override
    public void finish(boolean failed) {
        windows.finish(failed);
    }

    @Override
    public @Nullable Resumable<R> poll() {
        return windows.poll();
    }

    @Override
    public Footprint footprint() {
        return windows.footprint();
    }

    private static boolean isDropped(Output rows, int row) {
        return rows instanceof Output.Bucketed buckets
                ? buckets.codes()[row] == Binning.DROPPED
                : Double.isNaN(((Output.Sampled) rows).samples()[row]);
    }
}
