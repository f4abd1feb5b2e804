package io.gpuflux.internal.window;

import io.gpuflux.histogram.Windowed;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** Makes windows of closed panes. */
interface PaneMerger<V> {
    /** Takes the next pane. Empty ones are left out. */
    void add(WindowValue<V> pane);

    /** No pane that ends at or before this will come any more. */
    default void closeUntil(Instant time) {}

    @Nullable
    Windowed<V> poll();
}
