package io.gpuflux.samples.serve;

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
import io.netty.util.concurrent.GlobalEventExecutor;
import io.prometheus.metrics.model.snapshots.Labels;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import reactor.netty.DisposableServer;
import reactor.netty.http.server.HttpServer;

/** The routes, and the order in which the parts start and stop. */
final class Service {
    private static final Duration LONGEST_SILENCE = Duration.ofMinutes(5);
    private static final Duration TIME_FOR_LAST_REPLIES = Duration.ofSeconds(2);
    private static final Duration TIME_TO_END_A_REFUSED_UPLOAD = Duration.ofSeconds(30);

    private final GpuScheduler scheduler;
    private final Keys keys;
    private final Board board;
    private final PrometheusMeterRegistry metrics = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
    private final ChannelGroup connections = new DefaultChannelGroup(GlobalEventExecutor.INSTANCE);
    private final Pipeline pipeline;
    private final Ingest ingest;
    private final Thread demo;
    private final DisposableServer server;

    record Settings(
            InetSocketAddress address, List<URI> publicUrls, int scale, Bins bounds, int maxKeys, boolean demo) {}

    Service(GpuScheduler scheduler, Settings settings) {
        this.scheduler = scheduler;
        keys = new Keys(settings.maxKeys());
        int keysWithOther = settings.maxKeys() + 1;
        // With a limit on buckets, one stray tiny or huge value would coarsen all of them.
        Bins fine = Bins.exponential(settings.scale());
        board = new Board(fine);
        pipeline = new Pipeline(scheduler, fine, settings.bounds(), keysWithOther, board::add);
        ingest = new Ingest(pipeline, keys, LONGEST_SILENCE);
        demo = new Thread(new DemoTraffic(pipeline, keys), "demo");

        new GpuSchedulerMetrics(scheduler).bindTo(metrics);
        metrics.getPrometheusRegistry()
                .register(PrometheusHistogram.keyed(
                                "samples", settings.bounds(), pipeline::totals, key -> Labels.of("key", key))
                        .help("The values posted to /samples"));

        Routes routes = new Routes(
                        new OriginCheck(settings.address(), settings.publicUrls()), TIME_TO_END_A_REFUSED_UPLOAD)
                .post("/samples", ingest::read)
                .get("/metrics", "text/plain; version=0.0.4", () -> utf8(metrics.scrape()));
        Page.addTo(routes, this::state);
        server = HttpServer.create()
                .bindAddress(settings::address)
                .idleTimeout(LONGEST_SILENCE)
                .channelGroup(connections)
                .handle(routes::handle)
                .bindNow();
        if (settings.demo()) {
            demo.start();
        }
    }

    static byte[] utf8(String text) {
        return text.getBytes(StandardCharsets.UTF_8);
    }

    private Page.State state() {
        List<String> devices = scheduler.devices().stream()
                .map(device -> device.name() + " (" + device.kind() + ", " + device.driver() + ")")
                .toList();
        SchedulerStats stats = scheduler.stats();
        return new Page.State(
                Instant.now().getEpochSecond(),
                Board.SECONDS,
                devices,
                stats.deviceBatches(),
                stats.jvmBatches(),
                pipeline.plan(),
                pipeline.accepted(),
                keys.usage(),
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
