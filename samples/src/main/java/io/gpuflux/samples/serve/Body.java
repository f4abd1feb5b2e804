package io.gpuflux.samples.serve;

import io.netty.handler.codec.http.HttpResponseStatus;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.Iterator;
import java.util.stream.Stream;
import reactor.core.Exceptions;
import reactor.core.publisher.Flux;

/** A request's body as a blocking stream. Netty reads from the socket only as fast as this is read. */
final class Body extends InputStream {
    private static final int CHUNKS_AHEAD = 2;

    private final Stream<byte[]> subscription;
    private final Iterator<byte[]> chunks;
    private final Runnable beforeWaiting;
    private ByteBuffer chunk = ByteBuffer.allocate(0);

    /** The service's own reason for reading no further. */
    static final class CutOff extends IOException {
        private static final long serialVersionUID = 1;

        private final int status;

        CutOff(HttpResponseStatus status, String reason) {
            super(reason);
            this.status = status.code();
        }

        HttpResponseStatus status() {
            return HttpResponseStatus.valueOf(status);
        }
    }

    Body(Flux<byte[]> chunks, Runnable beforeWaiting) {
        this.subscription = chunks.toStream(CHUNKS_AHEAD);
        this.chunks = subscription.iterator();
        this.beforeWaiting = beforeWaiting;
    }

    @Override
    public int read() throws IOException {
        return hasMore() ? Byte.toUnsignedInt(chunk.get()) : -1;
    }

    @Override
    public int read(byte[] target, int offset, int length) throws IOException {
        if (length == 0) {
            return 0;
        }
        if (!hasMore()) {
            return -1;
        }
        int count = Math.min(length, chunk.remaining());
        chunk.get(target, offset, count);
        return count;
    }

    @Override
    public void close() {
        subscription.close();
    }

    private boolean hasMore() throws IOException {
        while (!chunk.hasRemaining()) {
            beforeWaiting.run();
            try {
                if (!chunks.hasNext()) {
                    return false;
                }
            } catch (RuntimeException e) {
                throw Exceptions.unwrap(e) instanceof CutOff cutOff
                        ? cutOff
                        : new IOException("the body was cut short", e);
            }
            chunk = ByteBuffer.wrap(chunks.next());
        }
        return true;
    }
}
