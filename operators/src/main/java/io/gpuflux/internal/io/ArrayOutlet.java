package io.gpuflux.internal.io;

import io.gpuflux.Columns;
import io.gpuflux.histogram.Samples;
import io.gpuflux.internal.stream.Outlet;
import io.gpuflux.scheduler.internal.plan.Plan;
import java.lang.reflect.Array;
import java.util.stream.Stream;

/** Emits one value for each array that comes out of a plan. */
public record ArrayOutlet<R>(PieceWriter.Wrapper<R> wrapper) implements Outlet<R> {
    public static <A> ArrayOutlet<A> of(Class<A> arrayType) {
        return new ArrayOutlet<>((array, input, piece) -> arrayType.cast(array));
    }

    /** Emits packed columns as they are: any function of them takes this outlet's place. */
    public static <A> ArrayOutlet<Columns<A>> ofColumns(Class<A> arrayType) {
        return new ArrayOutlet<>((first, input, piece) -> new ColumnArrays<>(Stream.concat(
                        Stream.of(first),
                        input.columns().stream()
                                .skip(1)
                                .map(column -> column.element().resize(column.piece(piece), Array.getLength(first))))
                .map(arrayType::cast)
                .toList()));
    }

    public static <K> ArrayOutlet<Samples<K>> ofSamples() {
        return new ArrayOutlet<>((values, input, piece) -> new SampleColumns<>(input.labels(piece), (double[]) values));
    }

    @Override
    public Writer<R> open(Plan plan) {
        return new PieceWriter<>(plan, wrapper);
    }

    @Override
    public boolean passesArrays() {
        return true;
    }
}
