package io.gpuflux;

import io.gpuflux.function.DoubleCombiner;
import io.gpuflux.function.DoubleFilter;
import io.gpuflux.function.DoubleIndexedFilter;
import io.gpuflux.function.DoubleIndexedMap;
import io.gpuflux.function.DoubleMap;
import io.gpuflux.function.DoubleMap2;
import io.gpuflux.function.DoubleMap3;
import io.gpuflux.function.DoubleMap4;
import io.gpuflux.function.DoubleScanOutput;
import io.gpuflux.function.DoubleScanStep;
import io.gpuflux.function.DoubleToFloatMap;
import io.gpuflux.function.DoubleToIntMap;
import io.gpuflux.function.DoubleToLongMap;
import io.gpuflux.internal.assembly.ArrayKind;
import io.gpuflux.internal.stream.Settings;
import io.gpuflux.sparse.SparseMatrix;
import java.util.List;
import java.util.Objects;
import java.util.function.ToDoubleFunction;
import java.util.function.ToLongFunction;

/**
 * Operators on streams of {@code double[]}. Immutable. See {@link ArrayOperators} for what holds for all arrays and lambdas.
 */
public final class DoubleOperators extends ArrayOperators<double[]> {
    DoubleOperators(Settings settings) {
        super(settings, ArrayKind.DOUBLES);
    }

    /** Applies a function to every value. */
    public GpuOperator<double[], double[]> fusedMap(DoubleMap function) {
        return factory.map(function, ArrayKind.DOUBLES);
    }

    /** Applies a function to every value and its position within its array. */
    public GpuOperator<double[], double[]> fusedMapIndexed(DoubleIndexedMap function) {
        return factory.mapIndexed(function);
    }

    /**
     * Does Reactor's {@code scan} for each position of the arrays. Every position starts from the initial state, and each
     * value gives {@code output(step(state, x))}. The state belongs to the subscription. An array of another length than
     * the first fails the stream with an {@link IllegalArgumentException}.
     *
     * @throws IllegalArgumentException if the state is not a record of primitives
     */
    public <S extends Record> GpuOperator<double[], double[]> fusedScan(
            S initial, DoubleScanStep<S> step, DoubleScanOutput<S> output) {
        return factory.scan(initial, step, output);
    }

    /** Turns every value into a float. */
    public GpuOperator<double[], float[]> fusedMapToFloat(DoubleToFloatMap function) {
        return factory.map(function, ArrayKind.FLOATS);
    }

    /** Turns every value into a long. */
    public GpuOperator<double[], long[]> fusedMapToLong(DoubleToLongMap function) {
        return factory.map(function, ArrayKind.LONGS);
    }

    /** Turns every value into an int. */
    public GpuOperator<double[], int[]> fusedMapToInt(DoubleToIntMap function) {
        return factory.map(function, ArrayKind.INTS);
    }

    /** Applies a function to every row of two columns. */
    public GpuOperator<Columns<double[]>, double[]> fusedMapColumns(DoubleMap2 function) {
        return factory.mapColumns(function, 2);
    }

    /** Applies a function to every row of three columns. */
    public GpuOperator<Columns<double[]>, double[]> fusedMapColumns(DoubleMap3 function) {
        return factory.mapColumns(function, 3);
    }

    /** Applies a function to every row of four columns. */
    public GpuOperator<Columns<double[]>, double[]> fusedMapColumns(DoubleMap4 function) {
        return factory.mapColumns(function, 4);
    }

    /** Keeps the values that pass a test. An array with none comes out empty. */
    public GpuOperator<double[], double[]> filter(DoubleFilter predicate) {
        return factory.filter(predicate);
    }

    /**
     * Emits, for each array, the values that pass a test and their indexes, in order. An array with none gives an empty
     * selection. Only what is kept comes back from a device.
     *
     * @throws IllegalArgumentException when it is applied after {@code pack(extractor)}, whose lengths depend on timing
     */
    public GpuOperator<double[], Selection<double[]>> select(DoubleIndexedFilter predicate) {
        return factory.select(predicate);
    }

    /**
     * Takes each array as a vector x and emits A x. A vector whose length is not the matrix's number of
     * columns fails the stream with an {@link IllegalArgumentException}.
     */
    public GpuOperator<double[], double[]> spmv(SparseMatrix matrix) {
        return factory.spmv(matrix);
    }

    /**
     * Does what {@link #spmv(SparseMatrix)} does, with the matrix that is {@link Live live} when each vector comes. A new
     * one may have other entries and another size.
     */
    public GpuOperator<double[], double[]> spmv(Live<SparseMatrix> matrix) {
        return factory.spmv(Objects.requireNonNull(matrix, "matrix").cell());
    }

    /**
     * Packs a value of each item into arrays, on the host. Their lengths depend on timing, so a later operator that
     * goes by position is refused. When a function fails for an item, the results of all earlier items still come.
     */
    public <T> GpuOperator<T, double[]> pack(ToDoubleFunction<? super T> extractor) {
        return factory.pack(bits(extractor));
    }

    /** Packs a value of each item into arrays of one length. Items left over at the end fail the stream. */
    public <T> GpuOperator<T, double[]> pack(ToDoubleFunction<? super T> extractor, int length) {
        return factory.pack(bits(extractor), length);
    }

    /** Packs two values of each item into columns, for {@link #fusedMapColumns(DoubleMap2)}. */
    public <T> GpuOperator<T, Columns<double[]>> packColumns(
            ToDoubleFunction<? super T> first, ToDoubleFunction<? super T> second) {
        return factory.packColumns(List.of(bits(first), bits(second)));
    }

    /** Packs three values of each item into columns, for {@link #fusedMapColumns(DoubleMap3)}. */
    public <T> GpuOperator<T, Columns<double[]>> packColumns(
            ToDoubleFunction<? super T> first, ToDoubleFunction<? super T> second, ToDoubleFunction<? super T> third) {
        return factory.packColumns(List.of(bits(first), bits(second), bits(third)));
    }

    /** Packs four values of each item into columns, for {@link #fusedMapColumns(DoubleMap4)}. */
    public <T> GpuOperator<T, Columns<double[]>> packColumns(
            ToDoubleFunction<? super T> first,
            ToDoubleFunction<? super T> second,
            ToDoubleFunction<? super T> third,
            ToDoubleFunction<? super T> fourth) {
        return factory.packColumns(List.of(bits(first), bits(second), bits(third), bits(fourth)));
    }

    /** Emits every value as an item of its own. */
    public GpuOperator<double[], Double> unpack() {
        return factory.unpack((array, index) -> array[index]);
    }

    /** Applies a function to a value of each item, and emits, in order, what the combiner makes of item and result. */
    public <T, R> GpuOperator<T, R> mapItems(
            ToDoubleFunction<? super T> extractor,
            DoubleMap function,
            DoubleCombiner<? super T, ? extends R> combiner) {
        Objects.requireNonNull(combiner, "combiner");
        return factory.mapItems(
                bits(extractor), function, (item, array, index) -> combiner.combine(item, array[index]));
    }

    private static <T> ToLongFunction<T> bits(ToDoubleFunction<? super T> extractor) {
        Objects.requireNonNull(extractor, "extractor");
        return item -> Double.doubleToRawLongBits(extractor.applyAsDouble(item));
    }
}
