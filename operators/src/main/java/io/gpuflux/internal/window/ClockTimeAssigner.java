package io.gpuflux.internal.window;

import io.gpuflux.histogram.Windowed;
import io.gpuflux.internal.aggregate.Aggregation;
import io.gpuflux.internal.aggregate.Footprint;
import io.gpuflux.internal.aggregate.Resumable;
import io.gpuflux.internal.aggregate.Span;
import io.gpuflux.internal.stream.Trigger;
import org.jspecify.annotations.Nullable;

/** Counts samples in the pane in which they arrived. The batcher sees to it that a span lies in one pane. */
final class ClockTimeAssigner<V> implements WindowAssigner<Windowed<V>> {
    private static final long NOT_STARTED = Long.MIN_VALUE;

    private final TimeGrid grid;
    private final Aggregation<V> aggregation;
    private final ClosedPanes<V> closed;
    private Aggregation.Pane<V> pane;
    private long index = NOT_STARTED;
    private long endMillis = NOT_STARTED;

    ClockTimeAssigner(TimeGrid grid, Aggregation<V> aggregation) {
        this.grid = grid;
        this.aggregation = aggregation;
        this.closed = new ClosedPanes<>(grid, aggregation);
        this.pane = aggregation.open();
    }

    @Override
    public int count(Span span, int from, int to) {
        tick(span.arrival(from), 0);
        pane.add(span, from, to);
        return to;
    }

    @Override
    public void tick(long epochMillis, long quietMillis) {
        if (epochMillis >= endMillis) {
            if (!pane.isEmpty() || (grid.keepsEmpty() && index != NOT_STARTED)) {
                closed.add(index, pane, 0, 0);
            }
            pane = aggregation.open();
            index = grid.pane(epochMillis);
            endMillis = grid.firstMillis(index + 1);
            closed.closeBefore(index);
        }
    }

    /** Before the first tick that is at once, so that empty windows start with the subscription. */
    @Override
    public long nextTick() {
        return grid.keepsEmpty() ? endMillis : Trigger.NEVER;
    }

    /** An empty pane whose end has not come is no proof of silence, and so is never emitted. */
    @Override
    public void finish(boolean failed) {
        if (!pane.isEmpty()) {
            closed.add(index, pane, 0, 0);
            pane = aggregation.open();
        }
        closed.finish();
    }

    @Override
    public @Nullable Resumable<Windowed<V>> poll() {
        return closed.poll();
    }

    @Override
    public Footprint footprint() {
        return closed.footprint().plus(pane.footprint());
    }
}
