package io.gpuflux.internal.window;

import io.gpuflux.internal.aggregate.Breakdown;
import io.gpuflux.internal.stream.Trigger;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoUnit;
import java.util.Objects;

/**
 * How time is cut. Samples are counted in <em>panes</em> of one step each, numbered from the origin; a window is one
 * pane, the last few, or all so far. Immutable, so any thread may use it.
 */
public record TimeGrid(long sizeMillis, long stepMillis, ZonedDateTime origin, boolean cumulative, boolean keepsEmpty)
        implements Trigger.Steps {
    private static final ZonedDateTime EPOCH = Instant.EPOCH.atZone(ZoneOffset.UTC);
    private static final Duration LONGEST = Duration.ofDays(365_000);
    private static final long DAY_MILLIS = Duration.ofDays(1).toMillis();
    private static final int MOST_PANES = 3600;
    private static final int LAST_YEAR = 9999;

    public TimeGrid {
        if (sizeMillis % stepMillis != 0 || sizeMillis / stepMillis > MOST_PANES) {
            throw new IllegalArgumentException("A window must be 1 to " + MOST_PANES + " whole steps long, but "
                    + Duration.ofMillis(sizeMillis) + " is not, in steps of " + Duration.ofMillis(stepMillis));
        }
        if (cumulative && sizeMillis != stepMillis) {
            throw new IllegalArgumentException("A window cannot be both sliding and cumulative");
        }
        if (Math.abs(Objects.requireNonNull(origin, "origin").getYear()) > LAST_YEAR) {
            throw new IllegalArgumentException(
                    "A window's origin must be in the years -" + LAST_YEAR + " to " + LAST_YEAR + ", not " + origin);
        }
        origin = origin.truncatedTo(ChronoUnit.MILLIS);
    }

    public static TimeGrid of(Duration size, Duration step) {
        return new TimeGrid(
                millis("A window's size", size, 1), millis("A window's step", step, 1), EPOCH, false, false);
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
        return new TimeGrid(sizeMillis, stepMillis, origin, true, keepsEmpty);
    }

    TimeGrid alignedTo(ZonedDateTime newOrigin) {
        return new TimeGrid(sizeMillis, stepMillis, newOrigin, cumulative, keepsEmpty);
    }

    TimeGrid keepingEmpty() {
        return new TimeGrid(sizeMillis, stepMillis, origin, cumulative, true);
    }

    /** Returns how many panes a window has. */
    int steps() {
        return (int) (sizeMillis / stepMillis);
    }

    /** Unless the origin is the epoch, the time must be within 2^62 ms of it. By a calendar, this is slow for each row. */
    @Override
    public long pane(long epochMillis) {
        long pane = Math.floorDiv(epochMillis - originMillis(), stepMillis);
        if (followsCalendar()) {
            // The zone's offset has moved since the origin, by a day at the very most.
            while (firstMillis(pane) > epochMillis) {
                pane--;
            }
            while (firstMillis(pane + 1) <= epochMillis) {
                pane++;
            }
        }
        return pane;
    }

    /**
     * A day that its zone skipped, as Samoa did in 2011, begins when the next one does. One whose first hour is
     * repeated, as in Havana, begins with the first of the two.
     */
    @Override
    public long firstMillis(long pane) {
        return followsCalendar() && pane != 0
                ? origin.plusDays(pane * (stepMillis / DAY_MILLIS))
                        .withEarlierOffsetAtOverlap()
                        .toInstant()
                        .toEpochMilli()
                : originMillis() + pane * stepMillis;
    }

    Instant start(long pane) {
        return Instant.ofEpochMilli(firstMillis(pane));
    }

    <V> PaneMerger<V> merger(Breakdown<V, ?, ?> breakdown) {
        if (steps() > 1) {
            return new Sliding<>(breakdown, this);
        }
        return cumulative ? new RunningTotal<>(breakdown) : PaneMerger.tumbling();
    }

    @Override
    public String toString() {
        return Duration.ofMillis(sizeMillis)
                + (sizeMillis == stepMillis ? "" : " every " + Duration.ofMillis(stepMillis))
                + (origin.equals(EPOCH) ? "" : " from " + origin)
                + (cumulative ? ", cumulative" : "")
                + (keepsEmpty ? ", keepEmpty" : "");
    }

    private boolean followsCalendar() {
        return !(origin.getZone() instanceof ZoneOffset) && stepMillis % DAY_MILLIS == 0;
    }

    private long originMillis() {
        return origin.toEpochSecond() * 1000 + origin.getNano() / 1_000_000;
    }
}
