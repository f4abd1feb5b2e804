package io.gpuflux.samples.serve;

import org.reactivestreams.Subscription;
import reactor.core.publisher.BaseSubscriber;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.publisher.SignalType;
import reactor.core.publisher.Sinks;

/** The one subscriber to a request's bytes. It outlasts a reader that gives up, so that the rest can be thrown away. */
final class Upload extends BaseSubscriber<byte[]> {
    private final Sinks.Many<byte[]> chunks = Sinks.many().unicast().onBackpressureBuffer();
    private final Sinks.Empty<byte[]> end = Sinks.empty();
    private volatile boolean discarding;

    /** Returns the bytes, which are read from the socket only as they are requested. */
    Flux<byte[]> chunks() {
        return chunks.asFlux().hide().doOnRequest(this::request);
    }

    boolean hasEnded() {
        return isDisposed();
    }

    /** Reads on without keeping anything. The result is empty, and completes when the client has no more to send. */
    Mono<byte[]> discardRest() {
        discarding = true;
        requestUnbounded();
        return end.asMono();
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
