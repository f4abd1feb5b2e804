package io.gpuflux;

import io.gpuflux.function.DoubleCombiner;
import io.gpuflux.function.ItemFilter;
import io.gpuflux.function.ItemMap;
import io.gpuflux.histogram.EventWindow;
import io.gpuflux.histogram.Window;
import io.gpuflux.histogram.Windowed;
import io.gpuflux.internal.assembly.ItemFactory;
import io.gpuflux.internal.assembly.MeasureFactory;
import io.gpuflux.internal.histogram.KeyLimit;
import io.gpuflux.internal.stream.Settings;
import io.gpuflux.measure.KeyedMeasurements;
import io.gpuflux.measure.Measure;
import io.gpuflux.measure.Measurements;
import java.util.Arrays;
import java.util.Objects;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import reactor.core.publisher.Flux;

/**
 * The operators on a stream of your own objects. Their lambdas take the item itself. Each number that one reads from it,
 * through fields, accessors, nested objects, boxes, enums and arrays, becomes a column, and crosses to a device once
 * however many fused lambdas read it. Immutable, and safe to share.
 *
 * <pre>{@code
 * payments.transform(gpu.items(Payment.class).filter(p -> forest.score(p.features()) > 0.9));
 * }</pre>
 *
 * <p>An item must not change once it has been emitted: it is read later, on any thread, and perhaps more than once. A
 * method with no arguments that cannot be inlined is called there. A read that Java would not have reached fails nothing.
 * One that fails ends the stream with its exception, after the results of the items before.
 *
 * <p>Methods that take such a lambda throw {@link UnsupportedLambdaException} if it cannot become a kernel.
 *
 * @param <T> the item
 */
public final class ItemOperators<T> {
    private final ItemFactory<T> factory;

    ItemOperators(Settings settings, Class<T> type) {
        factory = new ItemFactory<>(settings, type);
    }

    /**
     * Emits the very items that pass a test, in order. It fuses with the operator on items that follows it, but for
     * {@link #mapVectors}. Where items or their combinations are emitted, those that it drops go to the discard hook.
     */
    public GpuOperator<T, T> filter(ItemFilter<? super T> predicate) {
        return factory.filter(Objects.requireNonNull(predicate, "predicate"));
    }

    /**
     * Emits a value for each item, in order, in arrays whose lengths depend on timing. It fuses with the operators of
     * {@link GpuOperators#doubles}, as {@link DoubleOperators#pack(ToDoubleFunction) pack} does.
     */
    public GpuOperator<T, double[]> fusedMap(ItemMap<? super T> function) {
        return factory.map(Objects.requireNonNull(function, "function"));
    }

    /** Emits what a combiner makes of each item and its value, in order. The combiner runs where {@code onNext} does. */
    public <R> GpuOperator<T, R> fusedMap(
            ItemMap<? super T> function, DoubleCombiner<? super T, ? extends R> combiner) {
        return factory.map(Objects.requireNonNull(function, "function"), Objects.requireNonNull(combiner, "combiner"));
    }

    /**
     * Runs each item's vector through a model, and emits what a combiner makes of the item and the result, in order. A
     * vector that is null, or whose length does not suit the model, ends the stream after the results of the items before.
     *
     * @param features ordinary Java, which runs on upstream's thread. Its array must not change afterwards
     * @param model applies gpuflux operators with one array out for each in, such as {@code spmv} and {@code fusedMap}.
     *     It is called once, now. Their scheduler and batching are the ones that count
     * @param combiner ordinary Java, which runs where {@code onNext} does
     * @throws IllegalArgumentException if the model has any other operator
     */
    public <R> GpuOperator<T, R> mapVectors(
            Function<? super T, double[]> features,
            Function<Flux<double[]>, Flux<double[]>> model,
            BiFunction<? super T, double[], ? extends R> combiner) {
        return factory.mapVectors(
                Objects.requireNonNull(features, "features"),
                Objects.requireNonNull(model, "model"),
                Objects.requireNonNull(combiner, "combiner"));
    }

    /**
     * Takes some measures of each count or time window that has an item, from one read of each item and one crossing.
     *
     * @throws IllegalArgumentException if there are more than 64 measures
     */
    @SafeVarargs
    @SuppressWarnings("varargs") // The array is only read.
    public final GpuOperator<T, Windowed<Measurements>> measure(Window window, Measure<T, ?>... measures) {
        return MeasureFactory.plain(factory).measure(window, Arrays.asList(measures));
    }

    /**
     * Takes some measures of each event-time window that has an item.
     *
     * @param epochMillis ordinary Java, which gives an item's time. It runs on any thread, for many items at once
     * @throws IllegalArgumentException if there are more than 64 measures
     */
    @SafeVarargs
    @SuppressWarnings("varargs") // The array is only read.
    public final GpuOperator<T, Windowed<Measurements>> measure(
            ToLongFunction<? super T> epochMillis, EventWindow window, Measure<T, ?>... measures) {
        return MeasureFactory.plain(factory).measure(epochMillis, window, Arrays.asList(measures));
    }

    /**
     * Returns the operators that measure by key. In each window, the keys after the first 2,000 share
     * {@link KeyedMeasurements#other}. A null key ends the stream, after the windows of the items before.
     *
     * @param key ordinary Java, which runs on any thread, for many items at once. It never sees an item that a filter has
     *     dropped
     */
    public <K> KeyedOperators<T, K> byKey(Function<? super T, ? extends K> key) {
        return byKey(key, KeyLimit.DEFAULT);
    }

    /**
     * Does what {@link #byKey(Function)} does, with another limit on keys.
     *
     * @throws IllegalArgumentException if the limit is below 1
     */
    public <K> KeyedOperators<T, K> byKey(Function<? super T, ? extends K> key, int maxKeys) {
        return new KeyedOperators<>(MeasureFactory.keyed(factory, key, maxKeys));
    }
}
