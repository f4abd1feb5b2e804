package io.gpuflux.internal.window;

import io.gpuflux.histogram.Windowed;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/** Gives overlapping windows by merging panes on the host, so that a device sees each sample once. */
final class Sliding<V> implements Presenter<V> {
    private final Aggregation<V> aggregation;
    private final Duration size;
    private final Duration step;
    private final Queue<WindowValue<V>> panes = new ArrayDeque<>();
    private Instant nextEnd = Instant.MIN;
    private Instant closedUntil = Instant.MIN;

    Sliding(Aggregation<V> aggregation, Duration size, Duration step) {
        this.aggregation = aggregation;
        this.size = size;
        this.step = step;
    }

    @Override
    public void add(WindowValue<V> pane) {
        panes.add(pane);
        closeUntil(pane.end());
    }

    @Override
    public void closeUntil(Instant time) {
        closedUntil = latest(closedUntil, time);
    }

    @Override
    public @Nullable Windowed<V> poll() {
        while (!panes.isEmpty() && panes.element().start().plus(size).isBefore(nextEnd)) {
            panes.remove();
        }
        if (panes.isEmpty()) {
            return null;
        }
        Instant end = latest(nextEnd, panes.element().end());
        if (end.isAfter(closedUntil)) {
            return null;
        }
        nextEnd = end.plus(step);
        WindowValue<V> newest = panes.element();
        V merged = newest.value();
        for (WindowValue<V> pane : panes) {
            if (pane.end().isAfter(newest.end()) && !pane.end().isAfter(end)) {
                merged = aggregation.merge(merged, pane.value());
                newest = pane;
            }
        }
        // Samples that were left out are reported once, by the first window with their pane.
        boolean first = newest.end().equals(end);
        return new WindowValue<>(merged, end.minus(size), end, first ? newest.late() : 0, first ? newest.ahead() : 0);
    }

    private static Instant latest(Instant a, Instant b) {
        return a.isAfter(b) ? a : b;
    }
}
