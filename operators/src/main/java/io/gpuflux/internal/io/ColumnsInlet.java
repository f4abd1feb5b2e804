package io.gpuflux.internal.io;

import io.gpuflux.Columns;
import io.gpuflux.internal.stream.Inlet;
import io.gpuflux.scheduler.internal.expr.Element;
import java.io.Reader;
import java.util.Collections;

/** Takes the arrays of {@link Columns} by reference. */
public record ColumnsInlet<A>(Element element, int count) implements Inlet<Columns<A>> {
    @Override
    public Format format() {
        return new Format(Kind.ARRAYS, Collections.nCopies(count, element), Kept.ELEMENTS);
    }

    @Override
    public Reader<Columns<A>> open(Feed feed) {
        return columns -> {
            if (columns.count() != count) {
                throw new IllegalArgumentException(
                        "The function takes " + count + " columns, but got " + columns.count());
            }
            return feed.addArrays(((ColumnArrays<A>) columns).arrays().toArray(), columns.size(), columns, null);
        };
    }
}
