package io.gpuflux;

import io.gpuflux.function.FloatCombiner;
import io.gpuflux.function.FloatFilter;
import io.gpuflux.function.FloatIndexedFilter;
import io.gpuflux.function.FloatIndexedMap;
import io.gpuflux.function.FloatMap;
import io.gpuflux.function.FloatMap2;
import io.gpuflux.function.FloatMap3;
import io.gpuflux.function.FloatMap4;
import io.gpuflux.function.FloatScanOutput;
import io.gpuflux.function.FloatScanStep;
import io.gpuflux.function.FloatToDoubleMap;
import io.gpuflux.function.FloatToIntMap;
import io.gpuflux.function.FloatToLongMap;
import io.gpuflux.function.ToFloatFunction;
import io.gpuflux.internal.assembly.ArrayKind;
import io.gpuflux.internal.stream.Settings;
import io.gpuflux.sparse.SparseMatrix;
import java.util.List;
import java.util.Objects;
import java.util.function.ToLongFunction;

/**
 * Operators on streams of {@code float[]}. Immutable. See {@link ArrayOperators} for what holds for all arrays and lambdas.
 */
public final class FloatOperators extends ArrayOperators<float[]> {
    FloatOperators(Settings settings) {
        super(settings, ArrayKind.FLOATS);
    }

    /** Applies a function to every value. */
    public GpuOperator<float[], float[]> fusedMap(FloatMap function) {
        return factory.map(function, ArrayKind.FLOATS);
    }

    /** Applies a function to every value and its position within its array. */
    public GpuOperator<float[], float[]> fusedMapIndexed(FloatIndexedMap function) {
        return factory.mapIndexed(function);
    }

    /**
     * Does Reactor's {@code scan} for each position of the arrays. Every position starts from the initial state, and each
     * value gives {@code output(step(state, x))}. The state belongs to the subscription. An array of another length than
     * the first fails the stream with an {@link IllegalArgumentException}.
     *
     * @throws IllegalArgumentException if the state is not a record of primitives
     */
    public <S extends Record> GpuOperator<float[], float[]> fusedScan(
            S initial, FloatScanStep<S> step, FloatScanOutput<S> output) {
        return factory.scan(initial, step, output);
    }

    /** Turns every value into a double. */
    public GpuOperator<float[], double[]> fusedMapToDouble(FloatToDoubleMap function) {
        return factory.map(function, ArrayKind.DOUBLES);
    }

    /** Turns every value into a long. */
    public GpuOperator<float[], long[]> fusedMapToLong(FloatToLongMap function) {
        return factory.map(function, ArrayKind.LONGS);
    }

    /** Turns every value into an int. */
    public GpuOperator<float[], int[]> fusedMapToInt(FloatToIntMap function) {
        return factory.map(function, ArrayKind.INTS);
    }

    /** Applies a function to every row of two columns. */
    public GpuOperator<Columns<float[]>, float[]> fusedMapColumns(FloatMap2 function) {
        return factory.mapColumns(function, 2);
    }

    /** Applies a function to every row of three columns. */
    public GpuOperator<Columns<float[]>, float[]> fusedMapColumns(FloatMap3 function) {
        return factory.mapColumns(function, 3);
    }

    /** Applies a function to every row of four columns. */
    public GpuOperator<Columns<float[]>, float[]> fusedMapColumns(FloatMap4 function) {
        return factory.mapColumns(function, 4);
    }

    /** Keeps the values that pass a test. An array with none comes out empty. */
    public GpuOperator<float[], float[]> filter(FloatFilter predicate) {
        return factory.filter(predicate);
    }

    /**
     * Emits, for each array, the values that pass a test and their indexes, in order. An array with none gives an empty
     * selection. Only what is kept comes back from a device.
     *
     * @throws IllegalArgumentException when it is applied after {@code pack(extractor)}, whose lengths depend on timing
     */
    public GpuOperator<float[], Selection<float[]>> select(FloatIndexedFilter predicate) {
        return factory.select(predicate);
    }

    /**
     * Takes each array as a vector x and emits A x, with the matrix's entries rounded to floats. A vector whose length is not the matrix's number of
     * columns fails the stream with an {@link IllegalArgumentException}.
     */
    public GpuOperator<float[], float[]> spmv(SparseMatrix matrix) {
        return factory.spmv(matrix);
    }

    /**
     * Does what {@link #spmv(SparseMatrix)} does, with the matrix that is {@link Live live} when each vector comes. A new
     * one may have other entries and another size.
     */
    public GpuOperator<float[], float[]> spmv(Live<SparseMatrix> matrix) {
        return factory.spmv(Objects.requireNonNull(matrix, "matrix").cell());
    }

    /**
     * Packs a value of each item into arrays, on the host. Their lengths depend on timing, so a later operator that
     * goes by position is refused. When a function fails for an item, the results of all earlier items still come.
     */
    public <T> GpuOperator<T, float[]> pack(ToFloatFunction<? super T> extractor) {
        return factory.pack(bits(extractor));
    }

    /** Packs a value of each item into arrays of one length. Items left over at the end fail the stream. */
    public <T> GpuOperator<T, float[]> pack(ToFloatFunction<? super T> extractor, int length) {
        return factory.pack(bits(extractor), length);
    }

    /** Packs two values of each item into columns, for {@link #fusedMapColumns(FloatMap2)}. */
    public <T> GpuOperator<T, Columns<float[]>> packColumns(
            ToFloatFunction<? super T> first, ToFloatFunction<? super T> second) {
        return factory.packColumns(List.of(bits(first), bits(second)));
    }

    /** Packs three values of each item into columns, for {@link #fusedMapColumns(FloatMap3)}. */
    public <T> GpuOperator<T, Columns<float[]>> packColumns(
            ToFloatFunction<? super T> first, ToFloatFunction<? super T> second, ToFloatFunction<? super T> third) {
        return factory.packColumns(List.of(bits(first), bits(second), bits(third)));
    }

    /** Packs four values of each item into columns, for {@link #fusedMapColumns(FloatMap4)}. */
    public <T> GpuOperator<T, Columns<float[]>> packColumns(
            ToFloatFunction<? super T> first,
            ToFloatFunction<? super T> second,
            ToFloatFunction<? super T> third,
            ToFloatFunction<? super T> fourth) {
        return factory.packColumns(List.of(bits(first), bits(second), bits(third), bits(fourth)));
    }

    /** Emits every value as an item of its own. */
    public GpuOperator<float[], Float> unpack() {
        return factory.unpack((array, index) -> array[index]);
    }

    /** Applies a function to a value of each item, and emits, in order, what the combiner makes of item and result. */
    public <T, R> GpuOperator<T, R> mapItems(
            ToFloatFunction<? super T> extractor, FloatMap function, FloatCombiner<? super T, ? extends R> combiner) {
        Objects.requireNonNull(combiner, "combiner");
        return factory.mapItems(
                bits(extractor), function, (item, array, index) -> combiner.combine(item, array[index]));
    }

    private static <T> ToLongFunction<T> bits(ToFloatFunction<? super T> extractor) {
        Objects.requireNonNull(extractor, "extractor");
        return item -> Float.floatToRawIntBits(extractor.applyAsFloat(item));
    }
}
