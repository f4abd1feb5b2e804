package io.gpuflux.internal.window;

import io.gpuflux.internal.aggregate.Footprint;
import io.gpuflux.internal.aggregate.Resumable;

/** Makes the window that ends with each pane. */
@FunctionalInterface
interface PaneMerger<V> {
    /** Each window is its pane. */
    static <V> PaneMerger<V> tumbling() {
        return Resumable::of;
    }

    /** Takes the next pane. The work must be finished before any other call. */
    Resumable<WindowValue<V>> add(WindowValue<V> pane);

    /** Returns what it keeps for later windows. */
    default Footprint footprint() {
        return Footprint.NONE;
    }
}
