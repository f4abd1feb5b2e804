package io.gpuflux;

import io.gpuflux.histogram.EventWindow;
import io.gpuflux.histogram.Window;
import io.gpuflux.histogram.Windowed;
import io.gpuflux.internal.assembly.MeasureFactory;
import io.gpuflux.measure.KeyedMeasurements;
import io.gpuflux.measure.Measure;
import java.util.Arrays;
import java.util.function.ToLongFunction;

/**
 * The operators that measure items by key, from {@link ItemOperators#byKey}. Immutable, and safe to share.
 *
 * @param <T> the item
 * @param <K> its key
 */
public final class KeyedOperators<T, K> {
    private final MeasureFactory<T, KeyedMeasurements<K>> factory;

    KeyedOperators(MeasureFactory<T, KeyedMeasurements<K>> factory) {
        this.factory = factory;
    }

    /** Does what {@link ItemOperators#measure(Window, Measure...)} does, for each key. */
    @SafeVarargs
    @SuppressWarnings("varargs") // The array is only read.
    public final GpuOperator<T, Windowed<KeyedMeasurements<K>>> measure(Window window, Measure<T, ?>... measures) {
        return factory.measure(window, Arrays.asList(measures));
    }

    /** Does what {@link ItemOperators#measure(ToLongFunction, EventWindow, Measure...)} does, for each key. */
    @SafeVarargs
    @SuppressWarnings("varargs") // The array is only read.
    public final GpuOperator<T, Windowed<KeyedMeasurements<K>>> measure(
            ToLongFunction<? super T> epochMillis, EventWindow window, Measure<T, ?>... measures) {
        return factory.measure(epochMillis, window, Arrays.asList(measures));
    }
}
