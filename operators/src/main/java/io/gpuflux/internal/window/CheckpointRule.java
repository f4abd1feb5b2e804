package io.gpuflux.internal.window;

import io.gpuflux.histogram.Bins;
import io.gpuflux.histogram.Checkpoint;
import io.gpuflux.histogram.Window;
import io.gpuflux.internal.stream.Cuts;
import io.gpuflux.internal.stream.Outlet;
import java.time.Duration;
import java.util.Objects;

/** What partial histograms count, and when they are emitted. */
public record CheckpointRule(Bins bins, TimeGrid steps, Window checkpoints, int maxSeries) {
    public CheckpointRule {
        Objects.requireNonNull(bins, "bins");
        Objects.requireNonNull(checkpoints, "checkpoints");
        if (!isTumbling(checkpoints)) {
            throw new IllegalArgumentException("Checkpoints count each sample once, so they can be neither sliding nor"
                    + " cumulative, but are " + checkpoints);
        }
        if (maxSeries < 1) {
            throw new IllegalArgumentException("maxSeries must be positive, not " + maxSeries);
        }
    }

    public <K> Outlet<Checkpoint<K>> outlet() {
        // Counts need no cuts, since the host assigns keyed samples one by one.
        Cuts cuts = checkpoints instanceof TimeWindow time ? time.cuts(true) : new Cuts(0, 0, 0, 0, false, true);
        return new HistogramOutlet<>(cuts, () -> new CheckpointAssigner<K>(this));
    }

    long maxSamples() {
        return checkpoints instanceof CountWindow count ? count.samples() : Long.MAX_VALUE;
    }

    @Override
    public String toString() {
        return bins + ", eventTime(" + steps + "), every " + checkpoints + " or " + maxSeries + " series";
    }

    private static boolean isTumbling(Window window) {
        return window.equals(
                window instanceof TimeWindow time
                        ? Window.time(Duration.ofMillis(time.steps().stepMillis()))
                        : Window.count(((CountWindow) window).samples()));
    }
}
