package io.gpuflux.samples.serve;

import io.netty.handler.codec.http.HttpHeaderNames;
import java.time.Duration;
import org.reactivestreams.Subscription;
import reactor.core.publisher.BaseSubscriber;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.publisher.SignalType;
import reactor.core.publisher.Sinks;
import reactor.netty.http.server.HttpServerRequest;
import reactor.netty.http.server.HttpServerResponse;

/** The one subscriber to a request's bytes. It outlasts a reader that gives up, so that the rest can be thrown away. */
final class Upload extends BaseSubscriber<byte[]> {
    private final Sinks.Many<byte[]> chunks = Sinks.many().unicast().onBackpressureBuffer();
    private final Sinks.Empty<byte[]> end = Sinks.empty();
    private volatile boolean discarding;

    static Upload of(HttpServerRequest request) {
        return request.receive().asByteArray().subscribeWith(new Upload());
    }

    /** Returns the bytes, which are read from the socket only as they are requested. */
    Flux<byte[]> chunks() {
        return chunks.asFlux().hide().doOnRequest(this::request);
    }

    /** Sends the reply at once. If the upload has not ended, its rest is discarded for the time {@code linger}. */
    Mono<Void> answer(Reply reply, HttpServerResponse response, Duration linger) {
        byte[] json = Service.utf8(reply.json() + "\n");
        response.status(reply.status())
                .header(HttpHeaderNames.CONTENT_TYPE, "application/json")
                .header(HttpHeaderNames.CONTENT_LENGTH, Integer.toString(json.length));
        reply.headers().forEach(response::header);
        if (isDisposed()) {
            return response.sendByteArray(Mono.just(json)).then();
        }
        // Some clients read nothing until they have sent everything, and to close on unread bytes can lose the reply.
        response.keepAlive(false);
        discarding = true;
        requestUnbounded();
        return response.sendByteArray(Mono.just(json).concatWith(end.asMono().take(linger)))
                .then();
    }

    @Override
    protected void hookOnSubscribe(Subscription subscription) {
        // The demand is the reader's.
    }

    @Override
    protected void hookOnNext(byte[] chunk) {
        if (!discarding) {
            chunks.tryEmitNext(chunk);
        }
    }

    @Override
    protected void hookOnComplete() {
        chunks.tryEmitComplete();
    }

    @Override
    protected void hookOnError(Throwable failure) {
        chunks.tryEmitError(failure);
    }

    @Override
    protected void hookFinally(SignalType type) {
        end.tryEmitEmpty();
    }
}
