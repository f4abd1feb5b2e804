package io.gpuflux.internal.window;

import io.gpuflux.histogram.Window;
import io.gpuflux.histogram.Windowed;
import io.gpuflux.internal.aggregate.Aggregation;
import io.gpuflux.internal.aggregate.CellRule;
import io.gpuflux.internal.stream.Trigger;
import java.time.ZonedDateTime;

/** Windows by time of arrival. */
public record TimeWindow(TimeGrid grid, SeriesLimit limit) implements Window, WindowRule {
    @Override
    public Window cumulative() {
        return new TimeWindow(grid.accumulated(), limit);
    }

    @Override
    public Window alignedTo(ZonedDateTime origin) {
        return new TimeWindow(grid.alignedTo(origin), limit);
    }

    @Override
    public Window keepEmpty() {
        return new TimeWindow(grid.keepingEmpty(), limit);
    }

    @Override
    public Window maxSeries(int series) {
        return new TimeWindow(grid, SeriesLimit.of(series));
    }

    @Override
    public CellRule cells() {
        return CellRule.BY_KEY;
    }

    @Override
    public Trigger trigger() {
        return new Trigger.Clock(grid, grid.steps());
    }

    @Override
    public <V> WindowAssigner<Windowed<V>> open(Aggregation<V> aggregation) {
        return new ClockTimeAssigner<>(grid, aggregation);
    }

    @Override
    public String toString() {
        return "time(" + grid + limit + ")";
    }
}
