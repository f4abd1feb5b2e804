package io.gpuflux.samples.serve;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.gpuflux.histogram.Bins;
import io.gpuflux.samples.Machine;
import io.gpuflux.scheduler.Backend;
import io.gpuflux.scheduler.GpuScheduler;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** A service on a free port of loopback, and its client. */
final class Running implements AutoCloseable {
    static final ObjectMapper JSON = new ObjectMapper();
    static final int PATIENCE_MILLIS = 60_000;
    static final InetSocketAddress LOOPBACK = new InetSocketAddress("127.0.0.1", 0);
    private static final HttpClient CLIENT =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    final GpuScheduler scheduler;
    final Service service;

    Running() {
        this(Backend.JVM, ServeCommand.defaultBounds(), 100, false);
    }

    Running(Backend backend, Bins bounds, int maxKeys, boolean demo) {
        this(backend, new Service.Settings(LOOPBACK, List.of(), ServeCommand.DEFAULT_SCALE, bounds, maxKeys, demo));
    }

    Running(Backend backend, Service.Settings settings) {
        scheduler = GpuScheduler.builder().backend(backend).build();
        service = new Service(scheduler, settings);
    }

    static String get(String url) throws IOException, InterruptedException {
        return send(HttpRequest.newBuilder(URI.create(url)).build()).body();
    }

    /** A request's own timeout would not cover the reply's body. */
    private static HttpResponse<String> send(HttpRequest request) throws IOException, InterruptedException {
        try {
            return CLIENT.sendAsync(request, BodyHandlers.ofString()).get(PATIENCE_MILLIS, TimeUnit.MILLISECONDS);
        } catch (ExecutionException e) {
            throw e.getCause() instanceof IOException cause ? cause : new IOException(e);
        } catch (TimeoutException e) {
            throw new AssertionError("No reply to " + request, e);
        }
    }

    String url(String path) {
        return "http://127.0.0.1:" + service.port() + path;
    }

    JsonNode post(String text) throws IOException, InterruptedException {
        return post("", "text/csv", Service.utf8(text));
    }

    /** Returns the reply, with its status added. */
    JsonNode post(String query, String type, byte[] body) throws IOException, InterruptedException {
        HttpRequest request = HttpRequest.newBuilder(URI.create(url("/samples" + query)))
                .header("Content-Type", type)
                .POST(BodyPublishers.ofByteArray(body))
                .build();
        HttpResponse<String> reply = send(request);
        return ((ObjectNode) JSON.readTree(reply.body())).put("status", reply.statusCode());
    }

    /** Returns {@code /metrics} once it counts so many samples. */
    String awaitMetrics(long samples) throws Exception {
        return Machine.await(
                () -> get(url("/metrics")),
                text -> samples
                        == text.lines()
                                .filter(line -> line.startsWith("samples_count"))
                                .mapToLong(Running::number)
                                .sum());
    }

    static long number(String line) {
        return Long.parseLong(line.substring(line.lastIndexOf(' ') + 1));
    }

    @Override
    public void close() throws InterruptedException {
        service.stop(Duration.ZERO);
        scheduler.close();
    }
}
