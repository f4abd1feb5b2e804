package io.gpuflux.internal.window;

import io.gpuflux.histogram.Windowed;
import io.gpuflux.internal.aggregate.Aggregation;
import io.gpuflux.internal.stream.Outlet;
import io.gpuflux.internal.stream.Trigger;
import io.gpuflux.scheduler.internal.plan.Plan;
import java.util.function.Supplier;

/**
 * Adds up the batches' counts, each once and in stream order, and emits the histograms.
 *
 * @param keyed whether the assigner reads each sample's labels, and so takes a batch piece by piece
 */
public record HistogramOutlet<R>(
        Trigger trigger, boolean keyed, SeriesLimit limit, Supplier<WindowAssigner<R>> assigners) implements Outlet<R> {
    public static <V> HistogramOutlet<V> whole(Aggregation<V> aggregation) {
        return new HistogramOutlet<>(
                new Trigger.None(), false, SeriesLimit.NONE, () -> new WholeStreamAssigner<>(aggregation.open()));
    }

    public static <V> HistogramOutlet<Windowed<V>> windowed(Aggregation<V> aggregation, WindowRule window) {
        return new HistogramOutlet<>(
                window.trigger(), aggregation.keyed(), window.limit(), () -> window.open(aggregation));
    }

    @Override
    public Writer<R> open(Plan plan) {
        return new HistogramWriter<>(plan, keyed, limit, assigners.get());
    }
}
