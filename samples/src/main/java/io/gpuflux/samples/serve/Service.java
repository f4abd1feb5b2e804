package io.gpuflux.samples.serve;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.gpuflux.export.PrometheusHistogram;
import io.gpuflux.histogram.Bins;
import io.gpuflux.histogram.Histogram;
import io.gpuflux.scheduler.GpuScheduler;
import io.gpuflux.scheduler.SchedulerStats;
import io.gpuflux.scheduler.micrometer.GpuSchedulerMetrics;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import io.netty.channel.group.ChannelGroup;
import io.netty.channel.group.DefaultChannelGroup;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.util.concurrent.GlobalEventExecutor;
import io.prometheus.metrics.model.snapshots.Labels;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import org.apache.commons.io.IOUtils;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;
import reactor.netty.DisposableServer;
import reactor.netty.http.server.HttpServer;
import reactor.netty.http.server.HttpServerResponse;
import reactor.netty.http.server.HttpServerRoutes;

/** The routes, and the order in which the parts start and stop. */
final class Service {
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final Duration TIME_FOR_LAST_REPLIES = Duration.ofSeconds(2);
    private static final Duration TIME_TO_END_A_REFUSED_UPLOAD = Duration.ofSeconds(30);

    private final GpuScheduler scheduler;
    private final Board board = new Board();
    private final PrometheusMeterRegistry metrics = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
    private final ChannelGroup connections = new DefaultChannelGroup(GlobalEventExecutor.INSTANCE);
    private final Pipeline pipeline;
    private final Ingest ingest;
    private final Thread demo;
    private final DisposableServer server;

    record Settings(String host, int port, Bins bounds, int maxKeys, boolean demo) {}

    record State(
            long now,
            int span,
            List<String> devices,
            long deviceBatches,
            long jvmBatches,
            String plan,
            Board.View board) {}

    Service(GpuScheduler scheduler, Settings settings) {
        this.scheduler = scheduler;
        Keys keys = new Keys(settings.maxKeys());
        int keysWithOther = settings.maxKeys() + 1;
        pipeline = new Pipeline(scheduler, settings.bounds(), keysWithOther, board::add);
        ingest = new Ingest(pipeline, keys, TIME_TO_END_A_REFUSED_UPLOAD);
        demo = new Thread(new DemoTraffic(pipeline, keys), "demo");

        new GpuSchedulerMetrics(scheduler).bindTo(metrics);
        metrics.getPrometheusRegistry()
                .register(PrometheusHistogram.keyed(
                                "samples", settings.bounds(), pipeline::totals, key -> Labels.of("key", key))
                        .help("The values posted to /samples"));

        server = HttpServer.create()
                .host(settings.host())
                .port(settings.port())
                .channelGroup(connections)
                .route(this::route)
                .bindNow();
        if (settings.demo()) {
            demo.start();
        }
    }

    private void route(HttpServerRoutes routes) {
        routes.post("/samples", ingest::handle)
                .get("/metrics", (in, out) -> send(out, "text/plain; version=0.0.4", () -> utf8(metrics.scrape())))
                .get("/state", (in, out) -> send(out, "application/json", () -> JSON.writeValueAsBytes(state())));
        file(routes, "/", "page.html", "text/html");
        file(routes, "/page.css", "page.css", "text/css");
        file(routes, "/page.js", "page.js", "text/javascript");
    }

    private static void file(HttpServerRoutes routes, String path, String name, String type) {
        try {
            byte[] content = IOUtils.toByteArray(Service.class.getResource(name));
            routes.get(path, (in, out) -> send(out, type, () -> content));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Makes the body off the event loop: with many keys, a scrape is megabytes of text. */
    private static Mono<Void> send(HttpServerResponse response, String type, Callable<byte[]> body) {
        return response.header(HttpHeaderNames.CONTENT_TYPE, type + "; charset=utf-8")
                .header(HttpHeaderNames.CACHE_CONTROL, "no-store")
                .header(HttpHeaderNames.CONTENT_SECURITY_POLICY, "default-src 'self'; img-src data:")
                .header("x-content-type-options", "nosniff")
                .sendByteArray(Mono.fromCallable(body).subscribeOn(Schedulers.boundedElastic()))
                .then();
    }

    static byte[] utf8(String text) {
        return text.getBytes(StandardCharsets.UTF_8);
    }

    private State state() {
        List<String> devices = scheduler.devices().stream()
                .map(device -> device.name() + " (" + device.kind() + ", " + device.driver() + ")")
                .toList();
        SchedulerStats stats = scheduler.stats();
        return new State(
                Instant.now().getEpochSecond(),
                Board.SECONDS,
                devices,
                stats.deviceBatches(),
                stats.jvmBatches(),
                pipeline.plan(),
                board.view());
    }

    int port() {
        return server.port();
    }

    CompletableFuture<?> ended() {
        return pipeline.ended();
    }

    /** Lets open posts end, counts all that was taken, and returns how many samples there have been. */
    long stop(Duration grace) throws InterruptedException {
        demo.interrupt();
        demo.join();
        ingest.finish(grace);
        pipeline.finish();
        try {
            server.disposeNow(TIME_FOR_LAST_REPLIES);
        } catch (IllegalStateException clientNeverReadItsReply) {
            server.dispose();
        }
        connections.close().await(TIME_FOR_LAST_REPLIES.toMillis());
        return pipeline.totals().byKey().values().stream()
                .mapToLong(Histogram::total)
                .sum();
    }
}
