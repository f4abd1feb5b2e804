package io.gpuflux.internal.window;

import io.gpuflux.histogram.Windowed;
import io.gpuflux.internal.aggregate.Aggregation;
import io.gpuflux.internal.aggregate.Span;
import io.gpuflux.internal.stream.Cuts;
import io.gpuflux.internal.stream.Outlet;
import io.gpuflux.internal.stream.PendingResult;
import io.gpuflux.scheduler.internal.dispatch.Engine.Outcome;
import io.gpuflux.scheduler.internal.plan.Batch;
import io.gpuflux.scheduler.internal.plan.Plan;
import io.gpuflux.scheduler.internal.plan.Result;
import java.util.ArrayDeque;
import java.util.Objects;
import java.util.Queue;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Adds up the batches' counts, each once and in stream order, and emits the histograms. */
public record HistogramOutlet<R>(Cuts cuts, Supplier<WindowAssigner<R>> counters) implements Outlet<R> {
    public static <V> HistogramOutlet<V> whole(Aggregation<V> aggregation) {
        return new HistogramOutlet<>(Cuts.NONE, () -> new WholeStreamAssigner<>(aggregation.open()));
    }

    public static <V> HistogramOutlet<Windowed<V>> windowed(Aggregation<V> aggregation, WindowRule window) {
        return new HistogramOutlet<>(window.cuts(aggregation.keyed()), () -> window.open(aggregation));
    }

    @Override
    public Writer<R> open(Plan plan) {
        WindowAssigner<R> counter = counters.get();
        Queue<Span> spans = new ArrayDeque<>();
        return new Writer<>() {
            private int counted;

            @Override
            public void accept(PendingResult work) {
                work.tick().ifPresent(counter::tick);
                int inWork = 0;
                for (Outcome outcome : work.results()) {
                    Batch batch = outcome.batch();
                    Result result = Objects.requireNonNull(outcome.result());
                    int inResult = 0;
                    for (int piece = 0; piece < (cuts.keyed() ? batch.pieces() : 1); piece++) {
                        int size = cuts.keyed() ? batch.length(piece) : plan.outputSize(batch);
                        if (size > 0) {
                            spans.add(new Span(
                                    result, inResult, size, work.arrivals(), inWork, batch, work.columns(), piece));
                        }
                        inResult += size;
                        inWork += size;
                    }
                }
            }

            @Override
            public @Nullable R poll() {
                R value = counter.poll();
                while (value == null && !spans.isEmpty()) {
                    counted = counter.count(spans.element(), counted);
                    if (counted == spans.element().size()) {
                        spans.remove();
                        counted = 0;
                    }
                    value = counter.poll();
                }
                return value;
            }

            @Override
            public void finish(boolean failed) {
                counter.finish(failed);
            }
        };
    }
}
