package io.gpuflux.internal.window;

import io.gpuflux.histogram.Windowed;
import io.gpuflux.internal.flux.Cuts;

/** What each kind of window gives its outlet. */
public interface WindowRule {
    Cuts cuts(boolean keyed);

    <V> Counter<Windowed<V>> open(Aggregation<V> aggregation);
}
