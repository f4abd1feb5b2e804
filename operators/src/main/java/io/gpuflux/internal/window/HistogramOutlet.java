package io.gpuflux.internal.window;

import io.gpuflux.histogram.Windowed;
import io.gpuflux.internal.aggregate.Aggregation;
import io.gpuflux.internal.aggregate.CellGrouper;
import io.gpuflux.internal.aggregate.Labeller;
import io.gpuflux.internal.stream.Grouper;
import io.gpuflux.internal.stream.Outlet;
import io.gpuflux.internal.stream.Trigger;
import io.gpuflux.scheduler.internal.plan.Plan;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Adds up the batches' counts, each once and in stream order, and emits the windows' values.
 *
 * @param grouper null unless the assigner reads keys or times
 */
public record HistogramOutlet<R>(
        Trigger trigger, @Nullable Grouper grouper, SeriesLimit limit, Supplier<WindowAssigner<R>> assigners)
        implements Outlet<R> {
    public static <V> HistogramOutlet<V> whole(Aggregation<V> aggregation) {
        return new HistogramOutlet<>(
                new Trigger.None(), null, SeriesLimit.NONE, () -> new WholeStreamAssigner<>(aggregation.open()));
    }

    public static <V> HistogramOutlet<Windowed<V>> windowed(Aggregation<V> aggregation, WindowRule window) {
        return new HistogramOutlet<>(window.trigger(), null, window.limit(), () -> window.open(aggregation));
    }

    /** For an aggregation by key, or a window of event time. */
    public static <V> HistogramOutlet<Windowed<V>> labelled(
            Aggregation<V> aggregation, WindowRule window, Labeller labeller) {
        return new HistogramOutlet<>(
                window.trigger(),
                new CellGrouper(labeller, window.cells()),
                window.limit(),
                () -> window.open(aggregation));
    }

    @Override
    public Outlet<R> afterFilter() {
        return trigger.countsRows()
                ? new HistogramOutlet<>(
                        new Trigger.Survivors(), grouper, limit, () -> new SurvivorsAssigner<>(assigners.get()))
                : this;
    }

    @Override
    public Writer<R> open(Plan plan) {
        return new HistogramWriter<>(limit, assigners.get());
    }
}
