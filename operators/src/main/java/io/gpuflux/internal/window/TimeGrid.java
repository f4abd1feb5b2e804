package io.gpuflux.internal.window;

import io.gpuflux.internal.aggregate.Aggregation;
import java.time.Duration;
import java.time.Instant;
import java.util.Objects;

/**
 * How time is cut. Samples are counted in <em>panes</em> of one step each, aligned to the epoch; a window is one pane,
 * the last few, or all so far.
 */
public record TimeGrid(long sizeMillis, long stepMillis, boolean cumulative) {
    private static final Duration LONGEST = Duration.ofDays(365_000);
    private static final int MOST_PANES = 3600;

    public TimeGrid {
        if (sizeMillis % stepMillis != 0 || sizeMillis / stepMillis > MOST_PANES) {
            throw new IllegalArgumentException("A window must be 1 to " + MOST_PANES + " whole steps long, but "
                    + Duration.ofMillis(sizeMillis) + " is not, in steps of " + Duration.ofMillis(stepMillis));
        }
        if (cumulative && sizeMillis != stepMillis) {
            throw new IllegalArgumentException("A window cannot be both sliding and cumulative");
        }
    }

    public static TimeGrid of(Duration size, Duration step) {
        return new TimeGrid(millis("A window's size", size, 1), millis("A window's step", step, 1), false);
    }

    static long millis(String name, Duration duration, long least) {
        Objects.requireNonNull(duration, name);
        if (duration.compareTo(Duration.ofMillis(least)) < 0
                || duration.compareTo(LONGEST) > 0
                || duration.toNanosPart() % 1_000_000 != 0) {
            throw new IllegalArgumentException(
                    name + " must be whole milliseconds, from " + least + " ms to 1,000 years, not " + duration);
        }
        return duration.toMillis();
    }

    TimeGrid accumulated() {
        return new TimeGrid(sizeMillis, stepMillis, true);
    }

    long pane(long epochMillis) {
        return Math.floorDiv(epochMillis, stepMillis);
    }

    Instant start(long pane) {
        return Instant.ofEpochMilli(pane * stepMillis);
    }

    <V> PaneMerger<V> merger(Aggregation<V> aggregation) {
        return sizeMillis == stepMillis
                ? new Tumbling<>(aggregation, cumulative)
                : new Sliding<>(aggregation, Duration.ofMillis(sizeMillis), Duration.ofMillis(stepMillis));
    }

    @Override
    public String toString() {
        return Duration.ofMillis(sizeMillis)
                + (sizeMillis == stepMillis ? "" : " every " + Duration.ofMillis(stepMillis))
                + (cumulative ? ", cumulative" : "");
    }
}
