package io.gpuflux;

import io.gpuflux.function.IntCombiner;
import io.gpuflux.function.IntFilter;
import io.gpuflux.function.IntIndexedFilter;
import io.gpuflux.function.IntIndexedMap;
import io.gpuflux.function.IntMap;
import io.gpuflux.function.IntMap2;
import io.gpuflux.function.IntMap3;
import io.gpuflux.function.IntMap4;
import io.gpuflux.function.IntScanOutput;
import io.gpuflux.function.IntScanStep;
import io.gpuflux.function.IntToDoubleMap;
import io.gpuflux.function.IntToFloatMap;
import io.gpuflux.function.IntToLongMap;
import io.gpuflux.internal.assembly.ArrayKind;
import io.gpuflux.internal.stream.Settings;
import java.util.List;
import java.util.Objects;
import java.util.function.ToIntFunction;
import java.util.function.ToLongFunction;

/**
 * Operators on streams of {@code int[]}. Immutable. See {@link ArrayOperators} for what holds for all arrays and lambdas.
 */
public final class IntOperators extends ArrayOperators<int[]> {
    IntOperators(Settings settings) {
        super(settings, ArrayKind.INTS);
    }

    /** Applies a function to every value. */
    public GpuOperator<int[], int[]> fusedMap(IntMap function) {
        return factory.map(function, ArrayKind.INTS);
    }

    /** Applies a function to every value and its position within its array. */
    public GpuOperator<int[], int[]> fusedMapIndexed(IntIndexedMap function) {
        return factory.mapIndexed(function);
    }

    /**
     * Does Reactor's {@code scan} for each position of the arrays. Every position starts from the initial state, and each
     * value gives {@code output(step(state, x))}. The state belongs to the subscription. An array of another length than
     * the first fails the stream with an {@link IllegalArgumentException}.
     *
     * @throws IllegalArgumentException if the state is not a record of primitives
     */
    public <S extends Record> GpuOperator<int[], int[]> fusedScan(
            S initial, IntScanStep<S> step, IntScanOutput<S> output) {
        return factory.scan(initial, step, output);
    }

    /** Turns every value into a double. */
    public GpuOperator<int[], double[]> fusedMapToDouble(IntToDoubleMap function) {
        return factory.map(function, ArrayKind.DOUBLES);
    }

    /** Turns every value into a float. */
    public GpuOperator<int[], float[]> fusedMapToFloat(IntToFloatMap function) {
        return factory.map(function, ArrayKind.FLOATS);
    }

    /** Turns every value into a long. */
    public GpuOperator<int[], long[]> fusedMapToLong(IntToLongMap function) {
        return factory.map(function, ArrayKind.LONGS);
    }

    /** Applies a function to every row of two columns. */
    public GpuOperator<Columns<int[]>, int[]> fusedMapColumns(IntMap2 function) {
        return factory.mapColumns(function, 2);
    }

    /** Applies a function to every row of three columns. */
    public GpuOperator<Columns<int[]>, int[]> fusedMapColumns(IntMap3 function) {
        return factory.mapColumns(function, 3);
    }

    /** Applies a function to every row of four columns. */
    public GpuOperator<Columns<int[]>, int[]> fusedMapColumns(IntMap4 function) {
        return factory.mapColumns(function, 4);
    }

    /** Keeps the values that pass a test. An array with none comes out empty. */
    public GpuOperator<int[], int[]> filter(IntFilter predicate) {
        return factory.filter(predicate);
    }

    /**
     * Emits, for each array, the values that pass a test and their indexes, in order. An array with none gives an empty
     * selection. Only what is kept comes back from a device.
     *
     * @throws IllegalArgumentException when it is applied after {@code pack(extractor)}, whose lengths depend on timing
     */
    public GpuOperator<int[], Selection<int[]>> select(IntIndexedFilter predicate) {
        return factory.select(predicate);
    }

    /**
     * Packs a value of each item into arrays, on the host. Their lengths depend on timing, so a later operator that
     * goes by position is refused. When a function fails for an item, the results of all earlier items still come.
     */
    public <T> GpuOperator<T, int[]> pack(ToIntFunction<? super T> extractor) {
        return factory.pack(bits(extractor));
    }

    /** Packs a value of each item into arrays of one length. Items left over at the end fail the stream. */
    public <T> GpuOperator<T, int[]> pack(ToIntFunction<? super T> extractor, int length) {
        return factory.pack(bits(extractor), length);
    }

    /** Packs two values of each item into columns, for {@link #fusedMapColumns(IntMap2)}. */
    public <T> GpuOperator<T, Columns<int[]>> packColumns(
            ToIntFunction<? super T> first, ToIntFunction<? super T> second) {
        return factory.packColumns(List.of(bits(first), bits(second)));
    }

    /** Packs three values of each item into columns, for {@link #fusedMapColumns(IntMap3)}. */
    public <T> GpuOperator<T, Columns<int[]>> packColumns(
            ToIntFunction<? super T> first, ToIntFunction<? super T> second, ToIntFunction<? super T> third) {
        return factory.packColumns(List.of(bits(first), bits(second), bits(third)));
    }

    /** Packs four values of each item into columns, for {@link #fusedMapColumns(IntMap4)}. */
    public <T> GpuOperator<T, Columns<int[]>> packColumns(
            ToIntFunction<? super T> first,
            ToIntFunction<? super T> second,
            ToIntFunction<? super T> third,
            ToIntFunction<? super T> fourth) {
        return factory.packColumns(List.of(bits(first), bits(second), bits(third), bits(fourth)));
    }

    /** Emits every value as an item of its own. */
    public GpuOperator<int[], Integer> unpack() {
        return factory.unpack((array, index) -> array[index]);
    }

    /** Applies a function to a value of each item, and emits, in order, what the combiner makes of item and result. */
    public <T, R> GpuOperator<T, R> mapItems(
            ToIntFunction<? super T> extractor, IntMap function, IntCombiner<? super T, ? extends R> combiner) {
        Objects.requireNonNull(combiner, "combiner");
        return factory.mapItems(
                bits(extractor), function, (item, array, index) -> combiner.combine(item, array[index]));
    }

    private static <T> ToLongFunction<T> bits(ToIntFunction<? super T> extractor) {
        Objects.requireNonNull(extractor, "extractor");
        return extractor::applyAsInt;
    }
}
