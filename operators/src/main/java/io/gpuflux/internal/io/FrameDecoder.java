package io.gpuflux.internal.io;

import io.gpuflux.internal.stream.Inlet;
import io.gpuflux.scheduler.internal.expr.Element;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** Copies buffers into arrays of one length. A buffer may hold many frames, and a frame may take many buffers. */
final class FrameDecoder implements Inlet.Reader<ByteBuffer> {
    private final Element element;
    private final int length;
    private final Inlet.Feed feed;
    private final ValueReader values;
    private Object frame;
    private int filled;

    FrameDecoder(Element element, ByteOrder order, int length, Inlet.Feed feed) {
        this.element = element;
        this.length = length;
        this.feed = feed;
        this.values = new ValueReader(element, order);
        this.frame = element.newArray(0);
    }

    @Override
    public boolean read(ByteBuffer buffer) {
        values.open(buffer);
        while (values.available() > 0) {
            if (filled == 0) {
                frame = feed.newArray(element, length);
            }
            int count = Math.min(length - filled, values.available());
            values.read(frame, filled, count);
            filled = (filled + count) % length;
            if (filled == 0 && !feed.addArray(frame, length)) {
                return false;
            }
        }
        values.close();
        return true;
    }

    @Override
    public void finish() {
        long left = (long) filled * element.bytes() + values.partialBytes();
        if (left > 0) {
            throw new IllegalArgumentException("The stream ended " + left + " bytes into a frame of "
                    + (long) length * element.bytes() + " bytes (" + length + " values)");
        }
    }
}
