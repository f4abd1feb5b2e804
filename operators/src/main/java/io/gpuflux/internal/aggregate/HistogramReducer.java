package io.gpuflux.internal.aggregate;

import io.gpuflux.histogram.Bins;
import io.gpuflux.histogram.Histogram;
import io.gpuflux.internal.histogram.Accumulator;
import io.gpuflux.internal.histogram.Snapshot;
import io.gpuflux.scheduler.internal.plan.Output;
import java.util.function.LongConsumer;

/** Adds up bucket codes into a histogram. */
public record HistogramReducer(Bins bins) implements Reducer<Histogram> {
    @Override
    public Series<Histogram> open(int terminal, LongConsumer grown) {
        Accumulator accumulator = Accumulator.of(bins, grown);
        return new Series<>() {
            @Override
            public void add(Span span, int from, int to) {
                Output output = span.result().output(terminal);
                if (output instanceof Output.Tallied cells) {
                    accumulator.add(cells, from, to);
                } else if (output instanceof Output.Bucketed rows) {
                    accumulator.add(rows.codes(), rows.values(), from, to);
                } else {
                    accumulator.add(((Output.Counted) output).tally());
                }
            }

            @Override
            public boolean isEmpty() {
                return accumulator.isEmpty();
            }

            @Override
            public Histogram snapshot() {
                return accumulator.snapshot();
            }
        };
    }

    @Override
    public Histogram merge(Histogram earlier, Histogram later) {
        return earlier.merge(later);
    }

    @Override
    public long bytes(Histogram value) {
        return Snapshot.bytesOf(value);
    }
}
