package io.gpuflux.internal.io;

import io.gpuflux.internal.stream.Inlet;
import io.gpuflux.scheduler.internal.expr.Element;
import java.io.Reader;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;

/** Copies each buffer into an array at once, since it may be pooled. A value may straddle buffers. */
public record ByteBufferInlet(Element element, ByteOrder order) implements Inlet<ByteBuffer> {
    @Override
    public Format format() {
        return new Format(Kind.BLOCKS, List.of(element));
    }

    @Override
    public Reader<ByteBuffer> open(Feed feed) {
        return new Reader<>() {
            private final ByteBuffer partial =
                    ByteBuffer.allocate(element.bytes()).order(order);

            @Override
            public boolean read(ByteBuffer buffer) {
                ByteBuffer bytes = buffer.slice().order(order);
                int length = (int) (((long) partial.position() + bytes.remaining()) / element.bytes());
                Object array = element.newArray(length);
                int completed = 0;
                if (partial.position() > 0 && length > 0) {
                    while (partial.hasRemaining()) {
                        partial.put(bytes.get());
                    }
                    element.reader(partial.clear()).copy(array, 0, 1);
                    completed = 1;
                }
                element.reader(bytes).copy(array, completed, length - completed);
                partial.put(bytes.position(bytes.position() + (length - completed) * element.bytes()));
                return feed.addArray(array, length);
            }

            @Override
            public void finish() {
                if (partial.position() > 0) {
                    throw new IllegalArgumentException("The stream ended " + partial.position()
                            + " bytes into a value of " + element.bytes() + " bytes");
                }
            }
        };
    }
}
