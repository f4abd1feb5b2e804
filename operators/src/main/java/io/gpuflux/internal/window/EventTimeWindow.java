package io.gpuflux.internal.window;

import io.gpuflux.histogram.EventWindow;
import io.gpuflux.histogram.Windowed;
import io.gpuflux.internal.aggregate.Aggregation;
import io.gpuflux.internal.aggregate.CellRule;
import io.gpuflux.internal.stream.Trigger;
import java.time.Duration;
import java.time.ZonedDateTime;
import java.util.stream.LongStream;

/** Windows by the samples' own times. An idle timeout, a wait before advancing or a jump of 0 means that there is none. */
public record EventTimeWindow(
        TimeGrid grid, long latenessMillis, long idleMillis, long advanceMillis, long jumpMillis, SeriesLimit limit)
        implements EventWindow, WindowRule {
    @Override
    public EventWindow lateness(Duration lateness) {
        long millis = TimeGrid.millis("lateness", lateness, 0);
        return new EventTimeWindow(grid, millis, idleMillis, advanceMillis, jumpMillis, limit);
    }

    @Override
    public EventWindow idleTimeout(Duration timeout) {
        long millis = TimeGrid.millis("idleTimeout", timeout, 1);
        return new EventTimeWindow(grid, latenessMillis, millis, advanceMillis, jumpMillis, limit);
    }

    @Override
    public EventWindow advanceWhenIdle(Duration after) {
        long millis = TimeGrid.millis("advanceWhenIdle", after, 1);
        return new EventTimeWindow(grid, latenessMillis, idleMillis, millis, jumpMillis, limit);
    }

    @Override
    public EventWindow maxJump(Duration jump) {
        long millis = TimeGrid.millis("maxJump", jump, 1);
        return new EventTimeWindow(grid, latenessMillis, idleMillis, advanceMillis, millis, limit);
    }

    @Override
    public EventWindow maxSeries(int series) {
        return new EventTimeWindow(grid, latenessMillis, idleMillis, advanceMillis, jumpMillis, SeriesLimit.of(series));
    }

    @Override
    public EventWindow cumulative() {
        return on(grid.accumulated());
    }

    @Override
    public EventWindow alignedTo(ZonedDateTime origin) {
        return on(grid.alignedTo(origin));
    }

    @Override
    public EventWindow keepEmpty() {
        return on(grid.keepingEmpty());
    }

    @Override
    public CellRule cells() {
        return new CellRule(
                grid, latenessMillis, CellRule.NEVER, jumpMillis > 0 ? CellRule.Doubt.ANY_ROW : CellRule.Doubt.NONE);
    }

    @Override
    public Trigger trigger() {
        long firstWait = firstWaitOver(0);
        if (firstWait != Trigger.NEVER) {
            return new Trigger.Idle(firstWait);
        }
        return jumpMillis > 0 ? new Trigger.ArrivalsOnly() : new Trigger.None();
    }

    @Override
    public <V> WindowAssigner<Windowed<V>> open(Aggregation<V> aggregation) {
        return new EventTimeAssigner<>(this, aggregation);
    }

    /** Returns the shortest silence that has an effect and is longer than the given one, or {@link Trigger#NEVER}. */
    long firstWaitOver(long quietMillis) {
        return LongStream.of(idleMillis, advanceMillis)
                .filter(millis -> millis > quietMillis)
                .min()
                .orElse(Trigger.NEVER);
    }

    @Override
    public String toString() {
        return "eventTime(" + grid + option("lateness", latenessMillis) + option("idleTimeout", idleMillis)
                + option("advanceWhenIdle", advanceMillis) + option("maxJump", jumpMillis) + limit + ")";
    }

    private EventWindow on(TimeGrid other) {
        return new EventTimeWindow(other, latenessMillis, idleMillis, advanceMillis, jumpMillis, limit);
    }

    private static String option(String name, long millis) {
        return millis == 0 ? "" : ", " + name + " " + Duration.ofMillis(millis);
    }
}
