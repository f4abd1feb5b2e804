package io.gpuflux.internal.io;

import io.gpuflux.Columns;
import io.gpuflux.histogram.Samples;
import io.gpuflux.internal.stream.Outlet;
import io.gpuflux.internal.stream.PendingResult;
import io.gpuflux.scheduler.internal.dispatch.Engine.Outcome;
import io.gpuflux.scheduler.internal.plan.Output;
import io.gpuflux.scheduler.internal.plan.Plan;
import java.lang.reflect.Array;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Emits one value for each element's output array, with the slices of a large one put together again. */
public record ArrayOutlet<R>(Wrapper<R> wrapper) implements Outlet<R> {
    /** Makes a value of an output array and the input that it came from. */
    interface Wrapper<R> {
        R wrap(Object array, PendingResult input, int piece);
    }

    public static <A> ArrayOutlet<A> of(Class<A> arrayType) {
        return new ArrayOutlet<>((array, input, piece) -> arrayType.cast(array));
    }

    /** Emits packed columns as they are: any function of them takes this outlet's place. */
    public static <A> ArrayOutlet<Columns<A>> ofColumns(Class<A> arrayType) {
        return new ArrayOutlet<>((first, input, piece) -> {
            Stream<Object> rest = input.columns().stream()
                    .skip(1)
                    .map(column -> column.element().resize(column.piece(piece), Array.getLength(first)));
            return new ColumnArrays<>(
                    Stream.concat(Stream.of(first), rest).map(arrayType::cast).toList());
        });
    }

    public static <K> ArrayOutlet<Samples<K>> ofSamples() {
        return new ArrayOutlet<>((values, input, piece) -> new SampleColumns<>(input.labels(piece), (double[]) values));
    }

    @Override
    public boolean passesArrays() {
        return true;
    }

    @Override
    public Writer<R> open(Plan plan) {
        Queue<R> values = new ArrayDeque<>();
        return new Writer<>() {
            @Override
            public void accept(PendingResult finished) {
                List<Object> arrays = outputArrays(finished.results());
                for (int piece = 0; piece < arrays.size(); piece++) {
                    values.add(wrapper.wrap(arrays.get(piece), finished, piece));
                }
            }

            @Override
            public @Nullable R poll() {
                return values.poll();
            }

            @Override
            public void discard(Consumer<Object> discarded) {
                values.forEach(discarded);
                values.clear();
            }
        };
    }

    static List<Object> outputArrays(List<Outcome> results) {
        return joined(results, ArrayOutlet::arrays);
    }

    /**
     * Returns an array for each piece of one batch, or one for several slices. Those write their values into one output
     * array, but each has its own survivors.
     */
    @SuppressWarnings("unchecked") // The whole has the class of its parts.
    static <S, A> List<A> joined(List<S> slices, Function<S, List<A>> arrays) {
        if (slices.size() < 2) {
            return slices.isEmpty() ? List.of() : arrays.apply(slices.get(0));
        }
        List<A> parts = slices.stream().map(slice -> arrays.apply(slice).get(0)).toList();
        if (parts.get(0).equals(parts.get(1))) {
            return List.of(parts.get(0));
        }
        Object whole = Array.newInstance(
                parts.get(0).getClass().getComponentType(),
                parts.stream().mapToInt(Array::getLength).sum());
        int filled = 0;
        for (Object part : parts) {
            System.arraycopy(part, 0, whole, filled, Array.getLength(part));
            filled += Array.getLength(part);
        }
        return List.of((A) whole);
    }

    private static List<Object> arrays(Outcome outcome) {
        return ((Output.Arrays) Objects.requireNonNull(outcome.result()).output(0)).arrays();
    }
}
