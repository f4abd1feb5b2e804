package io.gpuflux.internal.io;

import io.gpuflux.internal.stream.Inlet;
import io.gpuflux.scheduler.internal.expr.Element;
import java.io.Reader;
import java.util.List;
import java.util.function.ToLongFunction;

/** Gathers items into arrays of one length, with a function that gives each one's value as bits. */
public record GatheringInlet<T>(Element element, ToLongFunction<T> value, int length) implements Inlet<T> {
    public GatheringInlet {
        if (length < 1) {
            throw new IllegalArgumentException("length must be positive, not " + length);
        }
    }

    @Override
    public Format format() {
        return new Format(Kind.GATHERED_ITEMS, List.of(element));
    }

    @Override
    public int elementsInAnArray() {
        return length;
    }

    @Override
    public Reader<T> open(Feed feed) {
        return new Reader<>() {
            private Object array = element.newArray(0);
            private int filled;

            @Override
            public boolean read(T item) {
                if (filled == 0) {
                    array = element.newArray(length);
                }
                element.set(array, filled, value.applyAsLong(item));
                if (++filled < length) {
                    return true;
                }
                filled = 0;
                return feed.addArray(array, length);
            }

            @Override
            public void finish() {
                if (filled > 0) {
                    throw new IllegalArgumentException(
                            "The stream ended with " + filled + " items left over, but pack needs " + length);
                }
            }
        };
    }
}
