package io.gpuflux;

import io.gpuflux.function.DoubleMap;
import io.gpuflux.histogram.Bins;
import io.gpuflux.histogram.EventWindow;
import io.gpuflux.histogram.KeyedHistograms;
import io.gpuflux.histogram.Samples;
import io.gpuflux.histogram.Window;
import io.gpuflux.histogram.Windowed;
import io.gpuflux.internal.flux.Settings;
import io.gpuflux.internal.inlet.ItemInlet;
import io.gpuflux.internal.inlet.SamplesInlet;
import io.gpuflux.internal.link.Links;
import io.gpuflux.internal.link.Values;
import io.gpuflux.internal.outlet.ArrayOutlet;
import io.gpuflux.internal.window.HistogramOutlet;
import io.gpuflux.internal.window.KeyedAggregation;
import io.gpuflux.internal.window.WindowRule;
import io.gpuflux.scheduler.internal.expr.Type;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import java.util.function.ToLongFunction;

/**
 * Operators on keyed, time-stamped values. Immutable. Only the values cross to a device, so any number of keys share a
 * launch. Memory follows the keys of the open windows. In each window, the keys after the first {@code maxKeys}, 2,000
 * by default, share {@link KeyedHistograms#other()}.
 */
public final class SampleOperators {
    private static final int DEFAULT_MAX_KEYS = 2000;

    private final Links<double[]> links;

    SampleOperators(Settings settings) {
        links = new Links<>(settings, Values.DOUBLES);
    }

    /** Packs each item's key, time and value into columns, on the host. A null key fails the stream. */
    public <T, K> GpuOperator<T, Samples<K>> pack(
            Function<? super T, ? extends K> key,
            ToLongFunction<? super T> epochMillis,
            ToDoubleFunction<? super T> value) {
        ItemInlet<T> inlet = ItemInlet.ofSamples(
                Objects.requireNonNull(key, "key"),
                Objects.requireNonNull(epochMillis, "epochMillis"),
                Objects.requireNonNull(value, "value"));
        return links.link("pack", inlet, List.of(), ArrayOutlet.ofSamples());
    }

    /** Applies a function to every value, as {@link DoubleOperators#fusedMap} does. Keys and times stay. */
    public <K> GpuOperator<Samples<K>, Samples<K>> fusedMap(DoubleMap function) {
        return links.link(
                "fusedMap",
                new SamplesInlet<>(),
                List.of(links.mapStage(function, Type.DOUBLE)),
                ArrayOutlet.ofSamples());
    }

    /** Emits the histograms of each count or time window that has a sample. The samples' own times are ignored. */
    public <K> GpuOperator<Samples<K>, Windowed<KeyedHistograms<K>>> histogram(Bins bins, Window window) {
        return histogram(bins, window, DEFAULT_MAX_KEYS);
    }

    /** Does what {@link #histogram(Bins, Window)} does, with another limit on keys. */
    public <K> GpuOperator<Samples<K>, Windowed<KeyedHistograms<K>>> histogram(Bins bins, Window window, int maxKeys) {
        return keyed(bins, (WindowRule) window, maxKeys);
    }

    /** Emits the histograms of each event-time window that has a sample. */
    public <K> GpuOperator<Samples<K>, Windowed<KeyedHistograms<K>>> histogram(Bins bins, EventWindow window) {
        return histogram(bins, window, DEFAULT_MAX_KEYS);
    }

    /** Does what {@link #histogram(Bins, EventWindow)} does, with another limit on keys. */
    public <K> GpuOperator<Samples<K>, Windowed<KeyedHistograms<K>>> histogram(
            Bins bins, EventWindow window, int maxKeys) {
        return keyed(bins, (WindowRule) window, maxKeys);
    }

    private <K> GpuOperator<Samples<K>, Windowed<KeyedHistograms<K>>> keyed(Bins bins, WindowRule window, int maxKeys) {
        return links.histogram(
                bins + ", " + window + ", " + maxKeys + " keys",
                new SamplesInlet<>(),
                List.of(bins),
                HistogramOutlet.windowed(new KeyedAggregation<>(bins, maxKeys), window));
    }
}
