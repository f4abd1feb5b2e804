package io.gpuflux.measure;

import io.gpuflux.internal.aggregate.MeasureAccess;
import io.gpuflux.internal.aggregate.MeasureDefinition;
import io.gpuflux.scheduler.internal.plan.Moments;
import java.util.List;
import java.util.Map;

/** Lets the rest of the library make this package's values, whose constructors are no part of the API. */
final class Bridge implements MeasureAccess.Provider {
    @Override
    public <R> MeasureDefinition<R> definition(Measure<?, R> measure) {
        return measure.definition;
    }

    @Override
    public Stats stats(Moments moments) {
        return new Stats(moments);
    }

    @Override
    public Measurements measurements(long total, List<Measure<?, ?>> measures, List<Object> results) {
        return new Measurements(total, measures, results);
    }

    @Override
    public <K> KeyedMeasurements<K> keyed(Map<K, Measurements> byKey, Measurements other) {
        return new KeyedMeasurements<>(byKey, other);
    }
}
