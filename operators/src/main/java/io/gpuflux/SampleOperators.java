package io.gpuflux;

import io.gpuflux.function.DoubleMap;
import io.gpuflux.histogram.Bins;
import io.gpuflux.histogram.Checkpoint;
import io.gpuflux.histogram.EventWindow;
import io.gpuflux.histogram.KeyedHistograms;
import io.gpuflux.histogram.Samples;
import io.gpuflux.histogram.Window;
import io.gpuflux.histogram.Windowed;
import io.gpuflux.internal.aggregate.KeyedAggregation;
import io.gpuflux.internal.aggregate.Labeller;
import io.gpuflux.internal.assembly.ArrayKind;
import io.gpuflux.internal.assembly.OperatorFactory;
import io.gpuflux.internal.histogram.KeyLimit;
import io.gpuflux.internal.io.ArrayOutlet;
import io.gpuflux.internal.io.Inlets;
import io.gpuflux.internal.stream.Inlet;
import io.gpuflux.internal.stream.Settings;
import io.gpuflux.internal.window.CheckpointRule;
import io.gpuflux.internal.window.HistogramOutlet;
import io.gpuflux.internal.window.TimeGrid;
import io.gpuflux.internal.window.WindowRule;
import io.gpuflux.scheduler.internal.expr.Type;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import java.util.function.ToLongFunction;

/**
 * Operators on keyed, time-stamped values. Immutable. No key crosses to a device, so any number of keys share a
 * launch. Memory follows the keys of the open windows. In each window, the keys after the first {@code maxKeys}, 2,000
 * by default, share {@link KeyedHistograms#other()}.
 */
public final class SampleOperators {

    private static final int DEFAULT_MAX_SERIES = 20_000;

    private final OperatorFactory<double[]> factory;

    SampleOperators(Settings settings) {
        factory = new OperatorFactory<>(settings, ArrayKind.DOUBLES);
    }

    /** Packs each item's key, time and value into columns, on the host. A null key fails the stream. */
    public <T, K> GpuOperator<T, Samples<K>> pack(
            Function<? super T, ? extends K> key,
            ToLongFunction<? super T> epochMillis,
            ToDoubleFunction<? super T> value) {
        Inlet<T> inlet = Inlets.labelledValues(
                Objects.requireNonNull(key, "key"),
                Objects.requireNonNull(epochMillis, "epochMillis"),
                Objects.requireNonNull(value, "value"));
        return factory.operator("pack", inlet, List.of(), ArrayOutlet.ofSamples());
    }

    /** Applies a function to every value, as {@link DoubleOperators#fusedMap} does. Keys and times stay. */
    public <K> GpuOperator<Samples<K>, Samples<K>> fusedMap(DoubleMap function) {
        return factory.operator(
                "fusedMap",
                Inlets.samples(),
                List.of(factory.mapStage(function, Type.DOUBLE)),
                ArrayOutlet.ofSamples());
    }

    /** Emits the histograms of each count or time window that has a sample. The samples' own times are ignored. */
    public <K> GpuOperator<Samples<K>, Windowed<KeyedHistograms<K>>> histogram(Bins bins, Window window) {
        return histogram(bins, window, KeyLimit.DEFAULT);
    }

    /** Does what {@link #histogram(Bins, Window)} does, with another limit on keys. */
    public <K> GpuOperator<Samples<K>, Windowed<KeyedHistograms<K>>> histogram(Bins bins, Window window, int maxKeys) {
        return keyed(bins, (WindowRule) window, maxKeys);
    }

    /** Emits the histograms of each event-time window that has a sample. */
    public <K> GpuOperator<Samples<K>, Windowed<KeyedHistograms<K>>> histogram(Bins bins, EventWindow window) {
        return histogram(bins, window, KeyLimit.DEFAULT);
    }

    /** Does what {@link #histogram(Bins, EventWindow)} does, with another limit on keys. */
    public <K> GpuOperator<Samples<K>, Windowed<KeyedHistograms<K>>> histogram(
            Bins bins, EventWindow window, int maxKeys) {
        return keyed(bins, (WindowRule) window, maxKeys);
    }

    /**
     * Emits the counts of event-time windows while they are still open, together with how much input they cover, for a
     * source that needs acknowledgements. Each {@link Checkpoint} holds only what was added since the one before, so no
     * sample is late, and the merged counts do not depend on where the checkpoints fell.
     *
     * <p>A checkpoint comes at the end of each window of {@code checkpoints} that has a sample, and before the stream
     * completes or fails. One comes early when 20,000 series, or pairs of window and key, are held; no key is ever moved
     * to {@link KeyedHistograms#other()}. A checkpoint waits for the end of a {@link Samples} block, so a count and the
     * limit on series may be passed by up to one block.
     *
     * @param window the size of the event-time windows, which are [start, end) and aligned to the epoch
     * @param checkpoints {@link Window#time(Duration)} or {@link Window#count}
     * @throws IllegalArgumentException if the checkpoints are sliding or cumulative, or the size is not whole
     *     milliseconds from 1 ms to 1,000 years
     */
    public <K> GpuOperator<Samples<K>, Checkpoint<K>> partialHistograms(
            Bins bins, Duration window, Window checkpoints) {
        return partialHistograms(bins, window, checkpoints, DEFAULT_MAX_SERIES);
    }

    /** Does what {@link #partialHistograms(Bins, Duration, Window)} does, with another limit on series. */
    public <K> GpuOperator<Samples<K>, Checkpoint<K>> partialHistograms(
            Bins bins, Duration window, Window checkpoints, int maxSeries) {
        CheckpointRule rule = new CheckpointRule(bins, TimeGrid.of(window, window), checkpoints, maxSeries);
        return factory.histogram("partial, " + rule, Inlets.samples(), List.of(bins), rule.outlet());
    }

    private <K> GpuOperator<Samples<K>, Windowed<KeyedHistograms<K>>> keyed(Bins bins, WindowRule window, int maxKeys) {
        return factory.histogram(
                bins + ", " + window + ", " + maxKeys + " keys",
                Inlets.samples(),
                List.of(bins),
                HistogramOutlet.labelled(KeyedAggregation.<K>histograms(bins, maxKeys), window, Labeller.ofSamples()));
    }
}
