package io.gpuflux.internal.assembly;

import io.gpuflux.GpuOperator;
import io.gpuflux.histogram.EventWindow;
import io.gpuflux.histogram.Window;
import io.gpuflux.histogram.Windowed;
import io.gpuflux.internal.aggregate.Aggregation;
import io.gpuflux.internal.aggregate.CompositeReducer;
import io.gpuflux.internal.aggregate.KeyedAggregation;
import io.gpuflux.internal.aggregate.Labeller;
import io.gpuflux.internal.aggregate.MeasureAccess;
import io.gpuflux.internal.aggregate.MeasureDefinition;
import io.gpuflux.internal.aggregate.PlainAggregation;
import io.gpuflux.internal.aggregate.Reducer;
import io.gpuflux.internal.histogram.KeyLimit;
import io.gpuflux.internal.stream.Grouper;
import io.gpuflux.internal.stream.Outlet;
import io.gpuflux.internal.window.HistogramOutlet;
import io.gpuflux.internal.window.WindowRule;
import io.gpuflux.measure.KeyedMeasurements;
import io.gpuflux.measure.Measure;
import io.gpuflux.measure.Measurements;
import io.gpuflux.scheduler.internal.expr.Type;
import io.gpuflux.scheduler.internal.plan.Stage;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * Makes the operators that measure items. Each measure is a branch of one plan, whose main line counts the items.
 *
 * @param key null if the items are not measured by key
 * @param aggregation what a window holds, given what a series does
 */
public record MeasureFactory<T, V>(
        ItemFactory<T> items,
        @Nullable Function<? super T, ?> key,
        Function<Reducer<Measurements>, Aggregation<V>> aggregation) {
    /** Each adds to a kernel's text and to every series, and builds slow down well before anything breaks. */
    public static final int MOST_MEASURES = 64;

    public static <T> MeasureFactory<T, Measurements> plain(ItemFactory<T> items) {
        return new MeasureFactory<>(items, null, PlainAggregation::new);
    }

    public static <T, K> MeasureFactory<T, KeyedMeasurements<K>> keyed(
            ItemFactory<T> items, Function<? super T, ? extends K> key, int maxKeys) {
        KeyLimit.require(maxKeys);
        return new MeasureFactory<>(
                items, Objects.requireNonNull(key, "key"), reducer -> KeyedAggregation.measurements(reducer, maxKeys));
    }

    public GpuOperator<T, Windowed<V>> measure(Window window, List<Measure<?, ?>> measures) {
        Labeller labeller = key == null ? null : Labeller.<T>ofItems(key, item -> 0);
        return measure((WindowRule) Objects.requireNonNull(window, "window"), labeller, measures);
    }

    public GpuOperator<T, Windowed<V>> measure(
            ToLongFunction<? super T> epochMillis, EventWindow window, List<Measure<?, ?>> measures) {
        Labeller labeller = Labeller.<T>ofItems(
                key == null ? item -> "all" : key, Objects.requireNonNull(epochMillis, "epochMillis"));
        return measure((WindowRule) Objects.requireNonNull(window, "window"), labeller, measures);
    }

    private GpuOperator<T, Windowed<V>> measure(
            WindowRule window, @Nullable Labeller labeller, List<Measure<?, ?>> asked) {
        List<Measure<?, ?>> measures = asked.stream()
                .<Measure<?, ?>>map(measure -> Objects.requireNonNull(measure, "A measure is null"))
                .distinct()
                .toList();
        if (measures.size() > MOST_MEASURES) {
            throw new IllegalArgumentException(
                    "One operator takes at most " + MOST_MEASURES + " measures, not " + measures.size());
        }
        Aggregation<V> held = aggregation.apply(CompositeReducer.ofMeasures(measures));
        Outlet<Windowed<V>> outlet = labeller == null
                ? HistogramOutlet.windowed(held, window)
                : HistogramOutlet.labelled(held, window, labeller);
        String name = "measure(" + (key == null ? "" : "by key, ") + window + ", " + measures + ")";
        return items.operator(name, lambdas -> stages(measures, outlet.grouper(), lambdas), outlet);
    }

    private static List<Stage> stages(
            List<Measure<?, ?>> measures, @Nullable Grouper grouper, ItemFactory.Translator lambdas) {
        List<Stage> stages = new ArrayList<>();
        if (grouper != null) {
            stages.add(grouper.stage());
        }
        measures.forEach(measure -> stages.add(branch(MeasureAccess.get().definition(measure), lambdas)));
        stages.add(new Stage.Count());
        return stages;
    }

    private static Stage branch(MeasureDefinition<?> measure, ItemFactory.Translator lambdas) {
        List<Stage> stages = new ArrayList<>();
        measure.tests().forEach(test -> stages.add(new Stage.Filter(lambdas.translate(test, Type.BOOLEAN))));
        if (measure.value() != null) {
            stages.add(new Stage.Map(lambdas.translate(measure.value(), Type.DOUBLE)));
        }
        stages.add(measure.aggregate());
        return new Stage.Branch(stages);
    }
}
