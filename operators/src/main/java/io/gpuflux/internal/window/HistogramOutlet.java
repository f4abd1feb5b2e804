package io.gpuflux.internal.window;

import io.gpuflux.histogram.Windowed;
import io.gpuflux.internal.aggregate.Aggregation;
import io.gpuflux.internal.aggregate.Span;
import io.gpuflux.internal.stream.Outlet;
import io.gpuflux.internal.stream.PendingResult;
import io.gpuflux.internal.stream.Trigger;
import io.gpuflux.scheduler.internal.dispatch.Engine.Outcome;
import io.gpuflux.scheduler.internal.plan.Batch;
import io.gpuflux.scheduler.internal.plan.Plan;
import io.gpuflux.scheduler.internal.plan.Result;
import java.util.ArrayDeque;
import java.util.Objects;
import java.util.Queue;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Adds up the batches' counts, each once and in stream order, and emits the histograms.
 *
 * @param keyed whether the assigner reads each sample's labels, and so takes a batch piece by piece
 */
public record HistogramOutlet<R>(Trigger trigger, boolean keyed, Supplier<WindowAssigner<R>> assigners)
        implements Outlet<R> {
    public static <V> HistogramOutlet<V> whole(Aggregation<V> aggregation) {
        return new HistogramOutlet<>(new Trigger.None(), false, () -> new WholeStreamAssigner<>(aggregation.open()));
    }

    public static <V> HistogramOutlet<Windowed<V>> windowed(Aggregation<V> aggregation, WindowRule window) {
        return new HistogramOutlet<>(window.trigger(), aggregation.keyed(), () -> window.open(aggregation));
    }

    @Override
    public Writer<R> open(Plan plan) {
        WindowAssigner<R> assigner = assigners.get();
        Queue<Span> spans = new ArrayDeque<>();
        return new Writer<>() {
            private int counted;

            @Override
            public void accept(PendingResult finished) {
                int inInput = 0;
                for (Outcome outcome : finished.results()) {
                    Batch batch = outcome.batch();
                    Result result = Objects.requireNonNull(outcome.result());
                    int inResult = 0;
                    for (int piece = 0; piece < (keyed ? batch.pieces() : 1); piece++) {
                        int size = keyed ? batch.length(piece) : plan.outputSize(batch);
                        if (size > 0) {
                            spans.add(new Span(finished, batch, result, piece, inResult, inInput, size));
                        }
                        inResult += size;
                        inInput += size;
                    }
                }
            }

            @Override
            public void tick(long epochMillis) {
                assigner.tick(epochMillis);
            }

            @Override
            public void finish(boolean failed) {
                assigner.finish(failed);
            }

            @Override
            public @Nullable R poll() {
                R value = assigner.poll();
                while (value == null && !spans.isEmpty()) {
                    counted = assigner.count(spans.element(), counted);
                    if (counted == spans.element().size()) {
                        spans.remove();
                        counted = 0;
                    }
                    value = assigner.poll();
                }
                return value;
            }
        };
    }
}
