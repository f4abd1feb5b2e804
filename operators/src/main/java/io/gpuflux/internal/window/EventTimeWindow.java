package io.gpuflux.internal.window;

import io.gpuflux.histogram.EventWindow;
import io.gpuflux.histogram.Windowed;
import io.gpuflux.internal.aggregate.Aggregation;
import io.gpuflux.internal.stream.Trigger;
import java.time.Duration;
import java.time.ZonedDateTime;

/** Windows by the samples' own times. An idle timeout or a jump of 0 means that there is none. */
public record EventTimeWindow(TimeGrid grid, long latenessMillis, long idleMillis, long jumpMillis)
        implements EventWindow, WindowRule {
    @Override
    public EventWindow lateness(Duration lateness) {
        return new EventTimeWindow(grid, TimeGrid.millis("lateness", lateness, 0), idleMillis, jumpMillis);
    }

    @Override
    public EventWindow idleTimeout(Duration timeout) {
        return new EventTimeWindow(grid, latenessMillis, TimeGrid.millis("idleTimeout", timeout, 1), jumpMillis);
    }

    @Override
    public EventWindow maxJump(Duration jump) {
        return new EventTimeWindow(grid, latenessMillis, idleMillis, TimeGrid.millis("maxJump", jump, 1));
    }

    @Override
    public EventWindow cumulative() {
        return new EventTimeWindow(grid.accumulated(), latenessMillis, idleMillis, jumpMillis);
    }

    @Override
    public EventWindow alignedTo(ZonedDateTime origin) {
        return new EventTimeWindow(grid.alignedTo(origin), latenessMillis, idleMillis, jumpMillis);
    }

    @Override
    public Trigger trigger() {
        if (idleMillis > 0) {
            return new Trigger.Idle(idleMillis);
        }
        return jumpMillis > 0 ? new Trigger.ArrivalsOnly() : new Trigger.None();
    }

    @Override
    public <V> WindowAssigner<Windowed<V>> open(Aggregation<V> aggregation) {
        return new EventTimeAssigner<>(this, aggregation);
    }

    @Override
    public String toString() {
        return "eventTime(" + grid + option("lateness", latenessMillis) + option("idleTimeout", idleMillis)
                + option("maxJump", jumpMillis) + ")";
    }

    private static String option(String name, long millis) {
        return millis == 0 ? "" : ", " + name + " " + Duration.ofMillis(millis);
    }
}
