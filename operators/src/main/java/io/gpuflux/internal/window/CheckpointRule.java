package io.gpuflux.internal.window;

import io.gpuflux.histogram.Bins;
import io.gpuflux.histogram.Checkpoint;
import io.gpuflux.histogram.Window;
import io.gpuflux.internal.aggregate.CellGrouper;
import io.gpuflux.internal.aggregate.CellRule;
import io.gpuflux.internal.aggregate.Labeller;
import io.gpuflux.internal.stream.Outlet;
import io.gpuflux.internal.stream.Trigger;
import java.util.Objects;

/** What partial histograms count, and when they are emitted. */
public record CheckpointRule(Bins bins, TimeGrid grid, Window checkpoints, int maxSeries) {
    public CheckpointRule {
        Objects.requireNonNull(bins, "bins");
        Objects.requireNonNull(checkpoints, "checkpoints");
        if (!isTumbling(checkpoints)) {
            throw new IllegalArgumentException("Checkpoints count each sample once, so they can be neither sliding nor"
                    + " cumulative, but are " + checkpoints);
        }
        if (!((WindowRule) checkpoints).limit().equals(SeriesLimit.DEFAULT)
                || (checkpoints instanceof TimeWindow time && time.grid().keepsEmpty())) {
            throw new IllegalArgumentException(
                    "Checkpoints are never empty, and their limit on series is an argument of"
                            + " partialHistograms, so they take neither keepEmpty nor maxSeries, but are "
                            + checkpoints);
        }
        if (maxSeries < 1) {
            throw new IllegalArgumentException("maxSeries must be positive, not " + maxSeries);
        }
    }

    public <K> Outlet<Checkpoint<K>> outlet() {
        // A count needs no trigger: a batch in which one ends is counted row by row.
        Trigger trigger = checkpoints instanceof TimeWindow time ? time.trigger() : new Trigger.None();
        CellRule cells = new CellRule(grid, CellRule.NEVER, CellRule.NEVER, CellRule.Doubt.BETWEEN_ELEMENTS);
        return new HistogramOutlet<>(
                trigger,
                new CellGrouper(Labeller.ofSamples(), cells),
                SeriesLimit.NONE,
                () -> new CheckpointAssigner<K>(this));
    }

    long maxSamples() {
        return checkpoints instanceof CountWindow count ? count.samples() : Long.MAX_VALUE;
    }

    @Override
    public String toString() {
        return bins + ", eventTime(" + grid + "), every " + checkpoints + " or " + maxSeries + " series";
    }

    private static boolean isTumbling(Window window) {
        return window instanceof TimeWindow time
                ? time.grid().steps() == 1 && !time.grid().cumulative()
                : !((CountWindow) window).accumulates();
    }
}
