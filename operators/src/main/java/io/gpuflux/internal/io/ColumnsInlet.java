package io.gpuflux.internal.io;

import io.gpuflux.Columns;
import io.gpuflux.internal.stream.Inlet;
import io.gpuflux.scheduler.internal.expr.Element;
import java.util.Arrays;
import java.util.Collections;

/** Takes the arrays of {@link Columns} by reference. */
public record ColumnsInlet<A>(Element element, int count) implements Inlet<Columns<A>> {
    @Override
    public Format format() {
        return new Format(Kind.ARRAYS, Collections.nCopies(count, element));
    }

    @Override
    public Reader<Columns<A>> open(Feed feed) {
        Object[] arrays = new Object[count];
        return columns -> {
            if (columns.count() != count) {
                throw new IllegalArgumentException(
                        "The function takes " + count + " columns, but got " + columns.count());
            }
            Arrays.setAll(arrays, columns::column);
            return feed.addArrays(arrays, columns.size());
        };
    }
}
