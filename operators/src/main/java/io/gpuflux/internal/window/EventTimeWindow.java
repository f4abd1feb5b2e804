package io.gpuflux.internal.window;

import io.gpuflux.histogram.EventWindow;
import io.gpuflux.histogram.Windowed;
import io.gpuflux.internal.aggregate.Aggregation;
import io.gpuflux.internal.stream.Cuts;
import java.time.Duration;

/** Windows by the samples' own times. An idle timeout or a jump of 0 means that there is none. */
public record EventTimeWindow(TimeGrid steps, long latenessMillis, long idleMillis, long jumpMillis)
        implements EventWindow, WindowRule {
    @Override
    public EventWindow lateness(Duration lateness) {
        return new EventTimeWindow(steps, TimeGrid.millis("lateness", lateness, 0), idleMillis, jumpMillis);
    }

    @Override
    public EventWindow idleTimeout(Duration timeout) {
        return new EventTimeWindow(steps, latenessMillis, TimeGrid.millis("idleTimeout", timeout, 1), jumpMillis);
    }

    @Override
    public EventWindow maxJump(Duration jump) {
        return new EventTimeWindow(steps, latenessMillis, idleMillis, TimeGrid.millis("maxJump", jump, 1));
    }

    @Override
    public EventWindow cumulative() {
        return new EventTimeWindow(steps.accumulated(), latenessMillis, idleMillis, jumpMillis);
    }

    @Override
    public Cuts cuts(boolean keyed) {
        return new Cuts(0, 0, 0, idleMillis, idleMillis > 0 || jumpMillis > 0, true);
    }

    @Override
    public <V> WindowAssigner<Windowed<V>> open(Aggregation<V> aggregation) {
        return new EventTimeAssigner<>(this, aggregation);
    }

    @Override
    public String toString() {
        return "eventTime(" + steps + option("lateness", latenessMillis) + option("idleTimeout", idleMillis)
                + option("maxJump", jumpMillis) + ")";
    }

    private static String option(String name, long millis) {
        return millis == 0 ? "" : ", " + name + " " + Duration.ofMillis(millis);
    }
}
