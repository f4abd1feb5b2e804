package io.gpuflux.internal.io;

import io.gpuflux.internal.stream.Inlet;
import io.gpuflux.scheduler.internal.expr.Element;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** Copies each buffer into an array at once, since it may be pooled. A value may straddle buffers. */
final class ByteDecoder implements Inlet.Reader<ByteBuffer> {
    private final Element element;
    private final Inlet.Feed feed;
    private final ValueReader values;

    ByteDecoder(Element element, ByteOrder order, Inlet.Feed feed) {
        this.element = element;
        this.feed = feed;
        this.values = new ValueReader(element, order);
    }

    @Override
    public boolean read(ByteBuffer buffer) {
        values.open(buffer);
        int length = values.available();
        Object array = feed.newArray(element, length);
        values.read(array, 0, length);
        values.close();
        return feed.addArray(array, length);
    }

    @Override
    public void finish() {
        if (values.partialBytes() > 0) {
            throw new IllegalArgumentException("The stream ended " + values.partialBytes() + " bytes into a value of "
                    + element.bytes() + " bytes");
        }
    }
}
