package io.gpuflux.internal.io;

import io.gpuflux.scheduler.internal.expr.Element;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** Reads values from a sequence of buffers, which may be cut inside a value. */
final class ValueReader {
    private final Element element;
    private final ByteBuffer partial;
    private ByteBuffer bytes = ByteBuffer.allocate(0);

    ValueReader(Element element, ByteOrder order) {
        this.element = element;
        this.partial = ByteBuffer.allocate(element.bytes()).order(order);
    }

    /** Moves on to a buffer's remaining bytes, and leaves its position and byte order as they are. */
    void open(ByteBuffer buffer) {
        bytes = buffer.slice().order(partial.order());
    }

    /** Returns how many whole values can still be read. */
    int available() {
        return (int) (((long) partial.position() + bytes.remaining()) / element.bytes());
    }

    void read(Object array, int offset, int length) {
        int completed = 0;
        if (partial.position() > 0 && length > 0) {
            while (partial.hasRemaining()) {
                partial.put(bytes.get());
            }
            element.reader(partial.clear()).copy(array, offset, 1);
            completed = 1;
        }
        element.reader(bytes).copy(array, offset + completed, length - completed);
        bytes.position(bytes.position() + (length - completed) * element.bytes());
    }

    /** Copies the start of the next value, once all whole ones have been read, and lets go of the buffer. */
    void close() {
        partial.put(bytes);
        bytes = ByteBuffer.allocate(0);
    }

    /** Returns the bytes that it holds of the next value. */
    int partialBytes() {
        return partial.position();
    }
}
