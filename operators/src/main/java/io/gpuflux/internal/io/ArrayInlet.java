package io.gpuflux.internal.io;

import io.gpuflux.internal.stream.Inlet;
import io.gpuflux.scheduler.internal.expr.Element;
import io.gpuflux.scheduler.internal.plan.Batch;
import java.lang.reflect.Array;
import java.util.List;
import java.util.function.Consumer;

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

    @Override
    public void discard(Batch batch, Object[][] columns, int processed, Consumer<Object> discarded) {
        for (int piece = processed; piece < batch.pieces(); piece++) {
            discarded.accept(columns[0][piece]);
        }
    }
}
