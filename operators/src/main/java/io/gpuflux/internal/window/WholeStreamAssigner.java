package io.gpuflux.internal.window;

import io.gpuflux.internal.aggregate.Aggregation;
import io.gpuflux.internal.aggregate.Resumable;
import io.gpuflux.internal.aggregate.Span;
import org.jspecify.annotations.Nullable;

/** Counts a whole stream, and gives one result if it completes. */
final class WholeStreamAssigner<V> implements WindowAssigner<V> {
    private final Aggregation.Pane<V> pane;
    private boolean ready;

    WholeStreamAssigner(Aggregation.Pane<V> pane) {
        this.pane = pane;
    }

    @Override
    public int count(Span span, int from, int to) {
        pane.add(span, from, to);
        return to;
    }

    @Override
    public void finish(boolean failed) {
        ready = !failed;
    }

    @Override
    public @Nullable Resumable<V> poll() {
        if (!ready) {
            return null;
        }
        ready = false;
        return pane.close();
    }
}
