package io.gpuflux.samples.serve;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.QueryStringDecoder;
import java.time.Duration;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;
import reactor.netty.http.server.HttpServerRequest;
import reactor.netty.http.server.HttpServerResponse;

/** Handles {@code POST /samples}. Each post has a thread, because the parsers block and an event loop must not. */
final class Ingest {
    private static final int MOST_POSTS = 512;
    private static final Duration LONGEST_SILENCE = Duration.ofMinutes(5);

    private final ExecutorService readers = new ThreadPoolExecutor(
            0, MOST_POSTS, 30, TimeUnit.SECONDS, new SynchronousQueue<>(), task -> new Thread(task, "post"));
    private final Sinks.Empty<Void> cutOff = Sinks.empty();
    private final Pipeline pipeline;
    private final Keys keys;
    private final Duration linger;

    /** A client that is answered in the middle of its upload has the time {@code linger} to end it. */
    Ingest(Pipeline pipeline, Keys keys, Duration linger) {
        this.pipeline = pipeline;
        this.keys = keys;
        this.linger = linger;
    }

    Mono<Void> handle(HttpServerRequest request, HttpServerResponse response) {
        Upload upload = request.receive().asByteArray().subscribeWith(new Upload());
        return read(request, upload).flatMap(reply -> send(reply, upload, response));
    }

    private Mono<Void> send(Post.Reply reply, Upload upload, HttpServerResponse response) {
        byte[] json = Service.utf8(reply.json() + "\n");
        response.status(reply.status())
                .header(HttpHeaderNames.CONTENT_TYPE, "application/json")
                .header(HttpHeaderNames.CONTENT_LENGTH, Integer.toString(json.length));
        if (upload.hasEnded()) {
            return response.sendByteArray(Mono.just(json)).then();
        }
        // Some clients read nothing until they have sent everything, and to close on unread bytes can lose the reply.
        return response.keepAlive(false)
                .sendByteArray(Mono.just(json).concatWith(upload.discardRest().take(linger)))
                .then();
    }

    private Mono<Post.Reply> read(HttpServerRequest request, Upload upload) {
        String type = request.requestHeaders().get(HttpHeaderNames.CONTENT_TYPE, "");
        boolean binary = type.toLowerCase(Locale.ROOT).startsWith("application/octet-stream");
        String encoding = request.requestHeaders().get(HttpHeaderNames.CONTENT_ENCODING, "identity");
        if (type.toLowerCase(Locale.ROOT).startsWith("multipart/")) {
            return refusal(415, "send the file itself as the body, not a form: curl --data-binary @FILE");
        } else if (binary && !encoding.equalsIgnoreCase("identity")) {
            return refusal(415, "raw doubles must not be compressed");
        }
        Flux<byte[]> chunks = upload.chunks()
                .timeout(LONGEST_SILENCE, Mono.error(() -> new Body.CutOff("nothing came for five minutes")))
                .takeUntilOther(cutOff.asMono());
        try {
            Map<String, String> query = new HashMap<>();
            new QueryStringDecoder(request.uri())
                    .parameters()
                    .forEach((name, values) -> query.put(name, values.get(0)));
            return Mono.fromFuture(
                    CompletableFuture.supplyAsync(() -> new Post(pipeline, keys).read(chunks, binary, query), readers),
                    true);
        } catch (IllegalArgumentException e) {
            return refusal(400, "the query is malformed: " + e.getMessage());
        } catch (RejectedExecutionException e) {
            return refusal(
                    503, readers.isShutdown() ? "the service is stopping" : MOST_POSTS + " posts are open; try again");
        }
    }

    private static Mono<Post.Reply> refusal(int status, String cause) {
        return Mono.just(new Post.Reply(
                status, JsonNodeFactory.instance.objectNode().put("taken", 0).put("error", cause)));
    }

    /** Refuses new posts and waits for the open ones. Those that outlast the grace are told how far they got. */
    void finish(Duration grace) throws InterruptedException {
        readers.shutdown();
        if (!readers.awaitTermination(grace.toMillis(), TimeUnit.MILLISECONDS)) {
            cutOff.tryEmitError(new Body.CutOff("the service is stopping"));
            readers.awaitTermination(1, TimeUnit.MINUTES);
        }
    }
}
