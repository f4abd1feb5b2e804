package io.gpuflux.internal.window;

import io.gpuflux.histogram.Windowed;
import io.gpuflux.internal.aggregate.Aggregation;
import io.gpuflux.internal.stream.Trigger;

/** What each kind of window gives its outlet. */
public interface WindowRule {
    Trigger trigger();

    SeriesLimit limit();

    <V> WindowAssigner<Windowed<V>> open(Aggregation<V> aggregation);
}
