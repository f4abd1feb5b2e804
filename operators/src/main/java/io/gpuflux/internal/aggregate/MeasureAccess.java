package io.gpuflux.internal.aggregate;

import io.gpuflux.measure.KeyedMeasurements;
import io.gpuflux.measure.Measure;
import io.gpuflux.measure.Measurements;
import io.gpuflux.measure.Stats;
import io.gpuflux.scheduler.internal.plan.Moments;
import java.lang.invoke.MethodHandles;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The way into {@code io.gpuflux.measure}, whose classes are final and have no public constructors. */
public final class MeasureAccess {
    /** What that package does for this one. */
    public interface Provider {
        <R> MeasureDefinition<R> definition(Measure<?, R> measure);

        Stats stats(Moments moments);

        /** Keeps the lists, which must not change afterwards. */
        Measurements measurements(long total, List<Measure<?, ?>> measures, List<Object> results);

        <K> KeyedMeasurements<K> keyed(Map<K, Measurements> byKey, Measurements other);
    }

    private static volatile @Nullable Provider provider;

    private MeasureAccess() {}

    /** {@link Measure} calls this when its class is initialised. */
    public static void provide(Provider given) {
        provider = given;
    }

    public static Provider get() {
        if (provider == null) {
            try {
                MethodHandles.lookup().ensureInitialized(Measure.class);
            } catch (IllegalAccessException impossible) {
                throw new LinkageError("Measure is public", impossible);
            }
        }
        return Objects.requireNonNull(provider);
    }
}
