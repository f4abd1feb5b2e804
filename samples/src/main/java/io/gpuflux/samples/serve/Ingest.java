package io.gpuflux.samples.serve;

import static io.netty.handler.codec.http.HttpResponseStatus.BAD_REQUEST;
import static io.netty.handler.codec.http.HttpResponseStatus.REQUEST_TIMEOUT;
import static io.netty.handler.codec.http.HttpResponseStatus.SERVICE_UNAVAILABLE;
import static io.netty.handler.codec.http.HttpResponseStatus.UNSUPPORTED_MEDIA_TYPE;

import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.codec.http.QueryStringDecoder;
import java.nio.charset.Charset;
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

/** Handles {@code POST /samples}. Each post has a thread, because the parsers block and an event loop must not. */
final class Ingest {
    private static final int MOST_POSTS = 512;
    private static final String STOPPING = "the service is stopping";

    private final ExecutorService readers = new ThreadPoolExecutor(
            0, MOST_POSTS, 30, TimeUnit.SECONDS, new SynchronousQueue<>(), task -> new Thread(task, "post"));
    private final Sinks.Empty<Void> cutOff = Sinks.empty();
    private final Pipeline pipeline;
    private final Keys keys;
    private final Duration longestSilence;

    Ingest(Pipeline pipeline, Keys keys, Duration longestSilence) {
        this.pipeline = pipeline;
        this.keys = keys;
        this.longestSilence = longestSilence;
    }

    Mono<Reply> read(HttpServerRequest request, Upload upload) {
        String type =
                request.requestHeaders().get(HttpHeaderNames.CONTENT_TYPE, "").toLowerCase(Locale.ROOT);
        String coding = request.requestHeaders().get(HttpHeaderNames.CONTENT_ENCODING, "");
        boolean binary = type.startsWith("application/octet-stream");
        if (type.startsWith("multipart/")) {
            return Mono.just(Reply.refusal(
                    UNSUPPORTED_MEDIA_TYPE, "send the file itself as the body, not a form: curl --data-binary @FILE"));
        }
        if (!coding.matches(binary ? "(?i)|identity" : "(?i)|identity|(x-)?gzip")) {
            return Mono.just(Reply.refusal(
                    UNSUPPORTED_MEDIA_TYPE,
                    binary ? Post.COMPRESSED_DOUBLES : "text may be compressed with gzip, but not with " + coding,
                    HttpHeaderNames.ACCEPT_ENCODING,
                    binary ? "identity" : "gzip"));
        }

        Map<String, String> query = new HashMap<>();
        try {
            new QueryStringDecoder(request.uri())
                    .parameters()
                    .forEach((name, values) -> query.put(name, values.get(0)));
        } catch (IllegalArgumentException e) {
            return Mono.just(Reply.refusal(BAD_REQUEST, "the query is malformed: " + e.getMessage()));
        }
        CharSequence charset = HttpUtil.getCharsetAsSequence(type);
        if (charset != null && !binary && !query.containsKey("encoding")) {
            try {
                String name = charset.toString().replace("\"", "").strip();
                query.put("encoding", Charset.forName(name).name());
            } catch (IllegalArgumentException e) {
                return Mono.just(Reply.refusal(UNSUPPORTED_MEDIA_TYPE, "the charset " + charset + " is unknown"));
            }
        }
        return start(upload, binary, query);
    }

    private Mono<Reply> start(Upload upload, boolean binary, Map<String, String> query) {
        String silence = "nothing came for " + longestSilence.toSeconds() + " seconds";
        Flux<byte[]> chunks = upload.chunks()
                .timeout(longestSilence, Mono.error(() -> new Body.CutOff(REQUEST_TIMEOUT, silence)))
                .takeUntilOther(cutOff.asMono());
        try {
            return Mono.fromFuture(
                    CompletableFuture.supplyAsync(() -> new Post(pipeline, keys).read(chunks, binary, query), readers),
                    true);
        } catch (RejectedExecutionException e) {
            String cause = readers.isShutdown() ? STOPPING : MOST_POSTS + " posts are open; try again";
            return Mono.just(Reply.refusal(SERVICE_UNAVAILABLE, cause, HttpHeaderNames.RETRY_AFTER, "5"));
        }
    }

    /** Refuses new posts and waits for the open ones. Those that outlast the grace are told how far they got. */
    void finish(Duration grace) throws InterruptedException {
        readers.shutdown();
        if (!readers.awaitTermination(grace.toMillis(), TimeUnit.MILLISECONDS)) {
            cutOff.tryEmitError(new Body.CutOff(SERVICE_UNAVAILABLE, STOPPING));
            readers.awaitTermination(1, TimeUnit.MINUTES);
        }
    }
}
