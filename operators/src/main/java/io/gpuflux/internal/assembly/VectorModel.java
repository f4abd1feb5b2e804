package io.gpuflux.internal.assembly;

import io.gpuflux.GpuOperator;
import io.gpuflux.internal.io.Inlets;
import io.gpuflux.internal.io.JoiningOutlet;
import io.gpuflux.internal.stream.Carried;
import io.gpuflux.internal.stream.Chain;
import io.gpuflux.internal.stream.Inlet;
import io.gpuflux.internal.stream.Outlet;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.BiFunction;
import java.util.function.Function;
import reactor.core.publisher.Flux;

/** Takes a user's model of arrays apart, and makes its chains carry each item along with its vector. */
final class VectorModel {
    private VectorModel() {}

    /** {@code identity} is the chain for a model that has no operator. */
    static <T, R> GpuOperator<T, R> operator(
            Function<? super T, double[]> features,
            Function<Flux<double[]>, Flux<double[]>> model,
            BiFunction<? super T, double[], ? extends R> combiner,
            Chain<?, ?> identity) {
        List<Chain<?, ?>> chains = chains(model);
        Function<T, Object> vector =
                item -> Objects.requireNonNull(features.apply(item), "The features function returned null");
        return joined(
                chains.isEmpty() ? List.of(identity) : chains,
                vector,
                item -> item,
                (T item, Object result) -> combiner.apply(item, (double[]) result));
    }

    /** Returns the model's chains, from its input down. */
    private static List<Chain<?, ?>> chains(Function<Flux<double[]>, Flux<double[]>> model) {
        List<Chain<?, ?>> chains = new ArrayList<>();
        for (ChainOperator<?, ?> run : FusedFlux.runsOf(model, VectorModel::refusal)) {
            Chain<?, ?> chain = run.chain();
            if (chain.inlet().kind() != Inlet.Kind.ARRAYS || !chain.outlet().passesArrays()) {
                throw refusal(chain.name() + " does not give one array for each");
            }
            chains.add(chain);
        }
        return chains;
    }

    private static IllegalArgumentException refusal(String why) {
        return new IllegalArgumentException(
                "The model of mapVectors must be gpuflux operators with one array out for each in, such as spmv and"
                        + " fusedMap, applied to its argument, but " + why
                        + ". Move other steps into the features function or the combiner.");
    }

    /** Elements of type {@code E} have an array and an item: they are the items, or what the chain before emits. */
    private static <E, T, R> GpuOperator<E, R> joined(
            List<Chain<?, ?>> chains,
            Function<E, Object> array,
            Function<E, T> item,
            BiFunction<? super T, Object, ? extends R> combiner) {
        if (chains.size() == 1) {
            return carrying(chains.get(0), array, item, combiner);
        }
        GpuOperator<E, Carried<T>> first = carrying(chains.get(0), array, item, Carried::new);
        return new SequenceOperator<>(
                first,
                VectorModel.<Carried<T>, T, R>joined(
                        chains.subList(1, chains.size()), Carried::array, Carried::item, combiner));
    }

    @SuppressWarnings("unchecked") // The outlet passes arrays.
    private static <E, T, R> GpuOperator<E, R> carrying(
            Chain<?, ?> chain,
            Function<E, Object> array,
            Function<E, T> item,
            BiFunction<? super T, Object, ? extends R> combiner) {
        return new ChainOperator<>(
                new Chain<>(
                        chain.settings(),
                        "mapVectors(" + chain.name() + ")",
                        Inlets.vectors(chain.inlet().columns().get(0), array, item),
                        chain.stages(),
                        new JoiningOutlet<T, Object, R>((Outlet<Object>) chain.outlet(), combiner)),
                false);
    }
}
