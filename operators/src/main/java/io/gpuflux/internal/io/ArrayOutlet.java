package io.gpuflux.internal.io;

import io.gpuflux.Columns;
import io.gpuflux.histogram.Samples;
import io.gpuflux.internal.stream.Outlet;
import io.gpuflux.scheduler.internal.expr.Element;
import io.gpuflux.scheduler.internal.plan.Plan;
import java.lang.reflect.Array;
import java.util.stream.IntStream;

/** Emits one value for each array that comes out of a plan. */
public record ArrayOutlet<R>(PieceWriter.Wrapper<R> wrapper) implements Outlet<R> {
    public static <A> ArrayOutlet<A> of(Class<A> arrayType) {
        return new ArrayOutlet<>((array, columns, piece) -> arrayType.cast(array));
    }

    /** Emits packed columns as they are: any function of them takes this outlet's place. */
    public static <A> ArrayOutlet<Columns<A>> ofColumns(Class<A> arrayType, Element element, int count) {
        return new ArrayOutlet<>((first, columns, piece) -> new ColumnArrays<>(IntStream.range(0, count)
                .mapToObj(
                        column -> column == 0 ? first : element.resize(columns[column][piece], Array.getLength(first)))
                .map(arrayType::cast)
                .toList()));
    }

    public static <K> ArrayOutlet<Samples<K>> ofSamples() {
        return new ArrayOutlet<>((values, columns, piece) -> new SampleColumns<>(
                (Object[]) columns[SampleColumns.KEYS][piece], (long[]) columns[SampleColumns.TIMES][piece], (double[])
                        values));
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
