package io.gpuflux;

import io.gpuflux.function.LongCombiner;
import io.gpuflux.function.LongFilter;
import io.gpuflux.function.LongIndexedFilter;
import io.gpuflux.function.LongIndexedMap;
import io.gpuflux.function.LongMap;
import io.gpuflux.function.LongMap2;
import io.gpuflux.function.LongMap3;
import io.gpuflux.function.LongMap4;
import io.gpuflux.function.LongScanOutput;
import io.gpuflux.function.LongScanStep;
import io.gpuflux.function.LongToDoubleMap;
import io.gpuflux.function.LongToFloatMap;
import io.gpuflux.function.LongToIntMap;
import io.gpuflux.internal.assembly.ArrayKind;
import io.gpuflux.internal.stream.Settings;
import java.util.List;
import java.util.Objects;
import java.util.function.ToLongFunction;

/**
 * Operators on streams of {@code long[]}. Immutable. See {@link ArrayOperators} for what holds for all arrays and lambdas.
 */
public final class LongOperators extends ArrayOperators<long[]> {
    LongOperators(Settings settings) {
        super(settings, ArrayKind.LONGS);
    }

    /** Applies a function to every value. */
    public GpuOperator<long[], long[]> fusedMap(LongMap function) {
        return factory.map(function, ArrayKind.LONGS);
    }

    /** Applies a function to every value and its position within its array. */
    public GpuOperator<long[], long[]> fusedMapIndexed(LongIndexedMap function) {
        return factory.mapIndexed(function);
    }

    /**
     * Does Reactor's {@code scan} for each position of the arrays. Every position starts from the initial state, and each
     * value gives {@code output(step(state, x))}. The state belongs to the subscription. An array of another length than
     * the first fails the stream with an {@link IllegalArgumentException}.
     *
     * @throws IllegalArgumentException if the state is not a record of primitives
     */
    public <S extends Record> GpuOperator<long[], long[]> fusedScan(
            S initial, LongScanStep<S> step, LongScanOutput<S> output) {
        return factory.scan(initial, step, output);
    }

    /** Turns every value into a double. */
    public GpuOperator<long[], double[]> fusedMapToDouble(LongToDoubleMap function) {
        return factory.map(function, ArrayKind.DOUBLES);
    }

    /** Turns every value into a float. */
    public GpuOperator<long[], float[]> fusedMapToFloat(LongToFloatMap function) {
        return factory.map(function, ArrayKind.FLOATS);
    }

    /** Turns every value into an int. */
    public GpuOperator<long[], int[]> fusedMapToInt(LongToIntMap function) {
        return factory.map(function, ArrayKind.INTS);
    }

    /** Applies a function to every row of two columns. */
    public GpuOperator<Columns<long[]>, long[]> fusedMapColumns(LongMap2 function) {
        return factory.mapColumns(function, 2);
    }

    /** Applies a function to every row of three columns. */
    public GpuOperator<Columns<long[]>, long[]> fusedMapColumns(LongMap3 function) {
        return factory.mapColumns(function, 3);
    }

    /** Applies a function to every row of four columns. */
    public GpuOperator<Columns<long[]>, long[]> fusedMapColumns(LongMap4 function) {
        return factory.mapColumns(function, 4);
    }

    /** Keeps the values that pass a test. An array with none comes out empty. */
    public GpuOperator<long[], long[]> filter(LongFilter predicate) {
        return factory.filter(predicate);
    }

    /**
     * Emits, for each array, the values that pass a test and their indexes, in order. An array with none gives an empty
     * selection. Only what is kept comes back from a device.
     *
     * @throws IllegalArgumentException when it is applied after {@code pack(extractor)}, whose lengths depend on timing
     */
    public GpuOperator<long[], Selection<long[]>> select(LongIndexedFilter predicate) {
        return factory.select(predicate);
    }

    /**
     * Packs a value of each item into arrays, on the host. Their lengths depend on timing, so a later operator that
     * goes by position is refused. When a function fails for an item, the results of all earlier items still come.
     */
    public <T> GpuOperator<T, long[]> pack(ToLongFunction<? super T> extractor) {
        return factory.pack(bits(extractor));
    }

    /** Packs a value of each item into arrays of one length. Items left over at the end fail the stream. */
    public <T> GpuOperator<T, long[]> pack(ToLongFunction<? super T> extractor, int length) {
        return factory.pack(bits(extractor), length);
    }

    /** Packs two values of each item into columns, for {@link #fusedMapColumns(LongMap2)}. */
    public <T> GpuOperator<T, Columns<long[]>> packColumns(
            ToLongFunction<? super T> first, ToLongFunction<? super T> second) {
        return factory.packColumns(List.of(bits(first), bits(second)));
    }

    /** Packs three values of each item into columns, for {@link #fusedMapColumns(LongMap3)}. */
    public <T> GpuOperator<T, Columns<long[]>> packColumns(
            ToLongFunction<? super T> first, ToLongFunction<? super T> second, ToLongFunction<? super T> third) {
        return factory.packColumns(List.of(bits(first), bits(second), bits(third)));
    }

    /** Packs four values of each item into columns, for {@link #fusedMapColumns(LongMap4)}. */
    public <T> GpuOperator<T, Columns<long[]>> packColumns(
            ToLongFunction<? super T> first,
            ToLongFunction<? super T> second,
            ToLongFunction<? super T> third,
            ToLongFunction<? super T> fourth) {
        return factory.packColumns(List.of(bits(first), bits(second), bits(third), bits(fourth)));
    }

    /** Emits every value as an item of its own. */
    public GpuOperator<long[], Long> unpack() {
        return factory.unpack((array, index) -> array[index]);
    }

    /** Applies a function to a value of each item, and emits, in order, what the combiner makes of item and result. */
    public <T, R> GpuOperator<T, R> mapItems(
            ToLongFunction<? super T> extractor, LongMap function, LongCombiner<? super T, ? extends R> combiner) {
        Objects.requireNonNull(combiner, "combiner");
        return factory.mapItems(
                bits(extractor), function, (item, array, index) -> combiner.combine(item, array[index]));
    }

    private static <T> ToLongFunction<T> bits(ToLongFunction<? super T> extractor) {
        Objects.requireNonNull(extractor, "extractor");
        return extractor::applyAsLong;
    }
}
