package io.gpuflux.internal.window;

import io.gpuflux.histogram.Windowed;
import io.gpuflux.internal.aggregate.Aggregation;
import io.gpuflux.internal.aggregate.Footprint;
import io.gpuflux.internal.aggregate.Resumable;
import java.util.ArrayDeque;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/**
 * Decides which windows a grid's closed panes give, and makes them one at a time. A window goes by the number of its last
 * pane. Empty panes are not stored, so a silence of any length costs no memory.
 */
final class ClosedPanes<V> {
    /** Comes after every pane. */
    static final long NO_WINDOW = Long.MAX_VALUE;

    private final TimeGrid grid;
    private final Aggregation<V> aggregation;
    private final PaneMerger<V> merger;
    private final Queue<Closed<V>> waiting = new ArrayDeque<>();
    private long closedBefore = Long.MIN_VALUE;

    /** The window after the last that was made. */
    private long following = NO_WINDOW;

    /** The first window that holds none of the panes that have left the queue. */
    private long firstEmpty = Long.MIN_VALUE;

    /** The first window that holds none of the samples so far. */
    private long afterLast = Long.MIN_VALUE;

    private record Closed<V>(long index, Aggregation.Pane<V> pane, long late, long ahead) {}

    ClosedPanes(TimeGrid grid, Aggregation<V> aggregation) {
        this.grid = grid;
        this.aggregation = aggregation;
        this.merger = grid.merger(aggregation.breakdown());
    }

    /** Takes the next pane, with the samples that were left out before it closed. */
    void add(long index, Aggregation.Pane<V> pane, long late, long ahead) {
        waiting.add(new Closed<>(index, pane, late, ahead));
        if (!pane.isEmpty()) {
            afterLast = index + grid.steps();
        }
        closeBefore(index + 1);
    }

    /** No pane before this one will come any more. */
    void closeBefore(long index) {
        closedBefore = Math.max(closedBefore, index);
    }

    /** No pane will come any more, so all the windows that hold one are complete. */
    void finish() {
        closeBefore(afterLast);
    }

    /** Returns the next window that will come even if no pane is added, or {@link #NO_WINDOW}. */
    long nextWindow() {
        if (following != NO_WINDOW && (grid.keepsEmpty() || following < firstEmpty)) {
            return following;
        }
        return waiting.isEmpty() ? NO_WINDOW : waiting.element().index();
    }

    /** Returns the work of making the next window, or null if that is still open. */
    @Nullable
    Resumable<Windowed<V>> poll() {
        long index = nextWindow();
        if (index >= closedBefore) {
            return null;
        }
        following = index + 1;
        Closed<V> closed;
        if (!waiting.isEmpty() && waiting.element().index() == index) {
            closed = waiting.remove();
            firstEmpty = index + grid.steps();
        } else if (grid.firstMillis(index) == grid.firstMillis(following)) {
            // The zone skipped this day.
            return poll();
        } else {
            closed = new Closed<>(index, aggregation.open(), 0, 0);
        }
        return closed.pane()
                .close()
                .then(value -> merger.add(new WindowValue<>(
                        value, grid.start(index), grid.start(index + 1), closed.late(), closed.ahead())))
                .map(window -> window);
    }

    /** Returns what is kept for later windows, once {@link #poll} has returned null. */
    Footprint footprint() {
        return merger.footprint();
    }
}
