package io.gpuflux.internal.window;

import io.gpuflux.histogram.Windowed;
import io.gpuflux.internal.aggregate.Aggregation;
import io.gpuflux.internal.aggregate.CellRule;
import io.gpuflux.internal.stream.Trigger;

/** What each kind of window gives its outlet. */
public interface WindowRule {
    Trigger trigger();

    SeriesLimit limit();

    /** Returns which rows it is sure to treat alike. */
    CellRule cells();

    <V> WindowAssigner<Windowed<V>> open(Aggregation<V> aggregation);
}
