package io.gpuflux.internal.window;

import io.gpuflux.histogram.Windowed;
import io.gpuflux.internal.aggregate.Aggregation;
import java.util.ArrayDeque;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/** Gives a window for each pane: the pane itself, or the running total up to its end. */
final class Tumbling<V> implements PaneMerger<V> {
    private final Aggregation<V> aggregation;
    private final boolean cumulative;
    private final Queue<WindowValue<V>> panes = new ArrayDeque<>();
    private @Nullable WindowValue<V> total;

    Tumbling(Aggregation<V> aggregation, boolean cumulative) {
        this.aggregation = aggregation;
        this.cumulative = cumulative;
    }

    @Override
    public void add(WindowValue<V> pane) {
        panes.add(pane);
    }

    @Override
    public @Nullable Windowed<V> poll() {
        WindowValue<V> pane = panes.poll();
        if (pane == null || !cumulative) {
            return pane;
        }
        total = total == null
                ? pane
                : new WindowValue<>(
                        aggregation.merge(total.value(), pane.value()),
                        total.start(),
                        pane.end(),
                        total.late() + pane.late(),
                        total.ahead() + pane.ahead());
        return total;
    }
}
