package io.gpuflux.internal.assembly;

import io.gpuflux.GpuOperator;
import io.gpuflux.function.DoubleCombiner;
import io.gpuflux.internal.io.ArrayOutlet;
import io.gpuflux.internal.io.Inlets;
import io.gpuflux.internal.io.ItemColumns;
import io.gpuflux.internal.io.KeptItemsOutlet;
import io.gpuflux.internal.lambda.Lambdas;
import io.gpuflux.internal.lambda.SharedColumns;
import io.gpuflux.internal.stream.Chain;
import io.gpuflux.internal.stream.Outlet;
import io.gpuflux.internal.stream.Settings;
import io.gpuflux.scheduler.internal.expr.Element;
import io.gpuflux.scheduler.internal.expr.Expression;
import io.gpuflux.scheduler.internal.expr.Type;
import io.gpuflux.scheduler.internal.plan.Stage;
import java.io.Serializable;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Function;
import reactor.core.publisher.Flux;

/** Makes the operators on items of one class. Their lambdas share the columns that they read. */
public final class ItemFactory<T> {
    private final Settings settings;
    private final Class<T> type;

    /** Translates the lambdas of one operator. */
    public interface Translator {
        /** Returns what a lambda computes from an item, as an expression over the operator's columns. */
        Expression translate(Serializable lambda, Type result);
    }

    public ItemFactory(Settings settings, Class<T> type) {
        if (type.isPrimitive()) {
            throw new IllegalArgumentException("Items are objects, so use the box of " + type + " as their class");
        }
        this.settings = settings;
        this.type = type;
    }

    public GpuOperator<T, T> filter(Serializable predicate) {
        return operator(
                "filter",
                lambdas -> List.of(
                        new Stage.Filter(lambdas.translate(predicate, Type.BOOLEAN)), KeptItemsOutlet.ROW_NUMBERS),
                new KeptItemsOutlet<T, T>(null));
    }

    public GpuOperator<T, double[]> map(Serializable function) {
        return map(function, ArrayOutlet.of(double[].class));
    }

    public <R> GpuOperator<T, R> map(Serializable function, DoubleCombiner<? super T, ? extends R> combiner) {
        return map(function, new KeptItemsOutlet<T, R>(combiner));
    }

    public <R> GpuOperator<T, R> mapVectors(
            Function<? super T, double[]> features,
            Function<Flux<double[]>, Flux<double[]>> model,
            BiFunction<? super T, double[], ? extends R> combiner) {
        Chain<double[], double[]> identity =
                new Chain<>(settings, "", Inlets.arrays(Element.DOUBLE), List.of(), ArrayOutlet.of(double[].class));
        return VectorModel.operator(features, model, combiner, identity);
    }

    /**
     * Makes an operator whose batches hold the items, as {@link PendingResult#elements}. It fuses after filters of items.
     *
     * @param stages every function in them that reads a column must come from the translator
     * @throws IllegalArgumentException if its lambdas together need more than one kernel can take
     */
    public <R> GpuOperator<T, R> operator(String name, Function<Translator, List<Stage>> stages, Outlet<R> outlet) {
        SharedColumns shared = new SharedColumns(List.of());
        List<Stage> translated = stages.apply((lambda, result) -> shared.add(
                Lambdas.translateItem(lambda, type, result, settings.engine().math())));
        Chain<T, R> chain = new Chain<>(settings, name, new ItemColumns(shared.columns()).inlet(), translated, outlet);
        String excess = Boundaries.excess(chain);
        if (excess != null) {
            throw new IllegalArgumentException("The lambdas of " + name + " are too large: " + excess);
        }
        return new ChainOperator<>(chain, false);
    }

    private <R> GpuOperator<T, R> map(Serializable function, Outlet<R> outlet) {
        return operator(
                "fusedMap", lambdas -> List.of(new Stage.Map(lambdas.translate(function, Type.DOUBLE))), outlet);
    }
}
