package io.gpuflux.samples.serve;

import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpResponseStatus;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.function.BiFunction;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.zip.GZIPOutputStream;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;
import reactor.netty.http.server.HttpServerRequest;
import reactor.netty.http.server.HttpServerResponse;

/** Gives each request to its path's handler, or refuses it. All routes are added before the server starts. */
final class Routes {
    /** Finds gzip in Accept-Encoding, unless its weight is 0, which forbids it. */
    private static final Pattern GZIP = Pattern.compile("(?i)\\bgzip\\b(?!\\s*;\\s*q=0(\\.0*)?\\s*(,|$))");

    private final Map<String, Route> byPath = new HashMap<>();
    private final OriginCheck originCheck;
    private final Duration linger;

    private record Route(
            List<HttpMethod> methods, BiFunction<HttpServerRequest, HttpServerResponse, Mono<Void>> handler) {}

    /** A client that is answered in the middle of its upload has the time {@code linger} to end it. */
    Routes(OriginCheck originCheck, Duration linger) {
        this.originCheck = originCheck;
        this.linger = linger;
    }

    Routes post(String path, BiFunction<HttpServerRequest, Upload, Mono<Reply>> reader) {
        byPath.put(path, new Route(List.of(HttpMethod.POST), (request, response) -> {
            Upload upload = Upload.of(request);
            return reader.apply(request, upload).flatMap(reply -> upload.answer(reply, response, linger));
        }));
        return this;
    }

    /** Serves UTF-8 text. HEAD is handled like GET, and Netty leaves the body out. */
    Routes get(String path, String type, Callable<byte[]> body) {
        byPath.put(
                path,
                new Route(
                        List.of(HttpMethod.GET, HttpMethod.HEAD),
                        (request, response) -> send(request, response, type, body)));
        return this;
    }

    Mono<Void> handle(HttpServerRequest request, HttpServerResponse response) {
        Optional<String> objection = originCheck.objection(request.requestHeaders());
        Route route;
        try {
            route = byPath.get(request.fullPath());
        } catch (IllegalArgumentException e) {
            Reply malformed = Reply.refusal(HttpResponseStatus.BAD_REQUEST, "the path is malformed: " + e.getMessage());
            return Upload.of(request).answer(malformed, response, linger);
        }
        Reply refusal;
        if (objection.isPresent()) {
            refusal = Reply.refusal(HttpResponseStatus.FORBIDDEN, objection.get());
        } else if (route == null) {
            refusal = Reply.refusal(HttpResponseStatus.NOT_FOUND, "there is nothing at " + request.fullPath());
        } else if (route.methods().contains(request.method())) {
            return route.handler().apply(request, response);
        } else {
            String allowed = route.methods().stream().map(HttpMethod::name).collect(Collectors.joining(", "));
            refusal = Reply.refusal(
                    HttpResponseStatus.METHOD_NOT_ALLOWED,
                    request.fullPath() + " takes " + allowed,
                    HttpHeaderNames.ALLOW,
                    allowed);
        }
        return Upload.of(request).answer(refusal, response, linger);
    }

    /** With many keys a scrape is megabytes, so it is made and compressed off the event loop, where Netty would do it. */
    private static Mono<Void> send(
            HttpServerRequest request, HttpServerResponse response, String type, Callable<byte[]> body) {
        boolean gzip = request.requestHeaders().getAll(HttpHeaderNames.ACCEPT_ENCODING).stream()
                .anyMatch(GZIP.asPredicate());
        return Mono.fromCallable(() -> gzip ? gzip(body.call()) : body.call())
                .subscribeOn(Schedulers.boundedElastic())
                .flatMap(bytes -> (gzip ? response.header(HttpHeaderNames.CONTENT_ENCODING, "gzip") : response)
                        .header(HttpHeaderNames.CONTENT_TYPE, type + "; charset=utf-8")
                        .header(HttpHeaderNames.CONTENT_LENGTH, Integer.toString(bytes.length))
                        .header(HttpHeaderNames.VARY, HttpHeaderNames.ACCEPT_ENCODING)
                        .header(HttpHeaderNames.CACHE_CONTROL, "no-store")
                        .header(HttpHeaderNames.CONTENT_SECURITY_POLICY, "default-src 'self'; img-src data:")
                        .header("x-content-type-options", "nosniff")
                        .sendByteArray(Mono.just(bytes))
                        .then());
    }

    private static byte[] gzip(byte[] plain) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (OutputStream zip = new GZIPOutputStream(bytes)) {
            zip.write(plain);
        }
        return bytes.toByteArray();
    }
}
