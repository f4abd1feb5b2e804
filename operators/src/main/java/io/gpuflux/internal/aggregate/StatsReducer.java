package io.gpuflux.internal.aggregate;

import io.gpuflux.measure.Stats;
import io.gpuflux.scheduler.internal.plan.Moments;
import io.gpuflux.scheduler.internal.plan.Output;
import java.util.function.LongConsumer;

/** Merges moments into {@link Stats}. */
public record StatsReducer() implements Reducer<Stats> {
    private static final int BYTES = 104;

    @Override
    public Series<Stats> open(int terminal, LongConsumer grown) {
        grown.accept(BYTES);
        return new Series<>() {
            private Moments moments = Moments.NONE;

            @Override
            public void add(Span span, int from, int to) {
                Output output = span.result().output(terminal);
                if (output instanceof Output.Summarized summarized) {
                    for (int cell = from; cell < span.cellsTo(to); cell++) {
                        moments = moments.merge(summarized.moments()[cell]);
                    }
                } else {
                    moments = moments.plus(((Output.Sampled) output).samples(), from, to);
                }
            }

            @Override
            public boolean isEmpty() {
                return moments.count() + moments.nonFinite() == 0;
            }

            @Override
            public Stats snapshot() {
                return MeasureAccess.get().stats(moments);
            }
        };
    }

    @Override
    public Stats merge(Stats earlier, Stats later) {
        return earlier.merge(later);
    }

    @Override
    public long bytes(Stats value) {
        return BYTES;
    }
}
