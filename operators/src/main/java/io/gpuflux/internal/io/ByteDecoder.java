package io.gpuflux.internal.io;

import io.gpuflux.internal.stream.Inlet;
import io.gpuflux.scheduler.internal.expr.Element;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** Copies each buffer into an array at once, since it may be pooled. A value may straddle buffers. */
final class ByteDecoder implements Inlet.Reader<ByteBuffer> {
    private final Element element;
    private final Inlet.Feed feed;
    private final ByteBuffer partial;

    ByteDecoder(Element element, ByteOrder order, Inlet.Feed feed) {
        this.element = element;
        this.feed = feed;
        this.partial = ByteBuffer.allocate(element.bytes()).order(order);
    }

    @Override
    public boolean read(ByteBuffer buffer) {
        ByteBuffer bytes = buffer.slice().order(partial.order());
        int length = (int) (((long) partial.position() + bytes.remaining()) / element.bytes());
        Object array = feed.newArray(element, length);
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
            throw new IllegalArgumentException(
                    "The stream ended " + partial.position() + " bytes into a value of " + element.bytes() + " bytes");
        }
    }
}
