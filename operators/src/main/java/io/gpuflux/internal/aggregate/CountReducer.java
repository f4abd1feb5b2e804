package io.gpuflux.internal.aggregate;

import io.gpuflux.scheduler.internal.plan.Output;
import java.util.function.LongConsumer;

/** Adds up how many rows count. */
record CountReducer() implements Reducer<Long> {
    private static final int BYTES = 24;

    @Override
    public Series<Long> open(int terminal, LongConsumer grown) {
        grown.accept(BYTES);
        return new Series<>() {
            private long count;

            @Override
            public void add(Span span, int from, int to) {
                Output output = span.result().output(terminal);
                if (output instanceof Output.Totalled totals) {
                    for (int cell = from; cell < span.cellsTo(to); cell++) {
                        count += totals.counts()[cell];
                    }
                    return;
                }
                byte[] marks = ((Output.Marked) output).counts();
                for (int row = from; row < to; row++) {
                    count += marks == null ? 1 : marks[row];
                }
            }

            @Override
            public boolean isEmpty() {
                return count == 0;
            }

            @Override
            public Long snapshot() {
                return count;
            }
        };
    }

    @Override
    public Long merge(Long earlier, Long later) {
        return Math.addExact(earlier, later);
    }

    @Override
    public long bytes(Long value) {
        return BYTES;
    }
}
