package io.gpuflux.internal.io;

import io.gpuflux.internal.stream.Inlet;
import io.gpuflux.scheduler.internal.expr.Element;
import java.io.Reader;
import java.lang.reflect.Array;
import java.util.List;

/** Takes primitive arrays by reference. */
public record ArrayInlet<A>(Element element) implements Inlet<A> {
    @Override
    public Format format() {
        return new Format(Kind.ARRAYS, List.of(element));
    }

    @Override
    public Reader<A> open(Feed feed) {
        return array -> feed.addArray(array, Array.getLength(array));
    }
}
