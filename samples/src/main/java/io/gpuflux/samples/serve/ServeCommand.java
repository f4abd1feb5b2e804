package io.gpuflux.samples.serve;

import io.gpuflux.histogram.Bins;
import io.gpuflux.scheduler.GpuScheduler;
import java.io.IOException;
import java.io.PrintWriter;
import java.math.BigDecimal;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletionException;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;
import reactor.netty.ChannelBindException;

/** Runs the service until the process is told to stop. */
@Command(name = "serve", description = "Run a telemetry service with a live page and /metrics.", sortOptions = false)
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
public final class ServeCommand implements Callable<Integer> {
    static final int DEFAULT_SCALE = 7;
    private static final int FINEST_SCALE = 10;
    private static final Duration GRACE = Duration.ofSeconds(10);
    private static final int MOST_KEYS = 100_000;

    @Spec
    CommandSpec spec;

    @Option(names = "--port", paramLabel = "N", description = "0 takes a free one. Default: 8080.")
    int port = 8080;

    @Option(names = "--host", paramLabel = "ADDRESS", description = "Where to listen. Default: 127.0.0.1.")
    String host = "127.0.0.1";

    @Option(
            names = "--public-url",
            paramLabel = "URL",
            description = "Where a proxy offers the service, whose Host and Origin are then taken. May be repeated.")
    List<URI> publicUrls = new ArrayList<>();

    @Option(names = "--demo", description = "Feed it generated traffic, with an incident every 45 seconds.")
    boolean demo;

    @Option(names = "--max-keys", paramLabel = "N", description = "Further keys are counted together. Default: 1000.")
    int maxKeys = 1000;

    @Option(
            names = "--bounds",
            paramLabel = "LE",
            split = ",",
            description = "The buckets of /metrics. Default: 0, and ten to a decade from 0.0001 to 1e9.")
    double[] bounds;

    @Option(
            names = "--scale",
            paramLabel = "N",
            description = "The page's percentiles use 2^N buckets for each doubling, from 2 to 10. Default: 7.")
    int scale = DEFAULT_SCALE;

    ServeCommand() {}

    @Override
    public Integer call() throws IOException {
        Service.Settings settings = settings();
        PrintWriter out = spec.commandLine().getOut();
        GpuScheduler scheduler = GpuScheduler.create();
        Service service;
        try {
            service = new Service(scheduler, settings);
        } catch (ChannelBindException e) {
            scheduler.close();
            throw new IOException(
                    "Cannot listen on " + host + ":" + port + ": it is taken or not allowed; try another --port", e);
        }
        Runtime.getRuntime().addShutdownHook(new Thread(() -> stop(service, scheduler, out), "stop"));
        out.println("Listening on http://" + (host.contains(":") ? "[" + host + "]" : host) + ":" + service.port()
                + "/ (POST /samples, GET /metrics)");
        try {
            service.ended().join();
        } catch (CompletionException e) {
            throw new IOException("The pipeline failed: " + explain(Objects.requireNonNullElse(e.getCause(), e)), e);
        }
        return ExitCode.OK;
    }

    /** The library's remedy for a full heap is a method of a window, which is of no use at a command line. */
    static String explain(Throwable failure) {
        return failure instanceof OutOfMemoryError || failure.toString().contains("maxSeries")
                ? "its histograms need a larger heap. Raise -Xmx in JAVA_OPTS, or lower --max-keys or --scale"
                : failure.toString();
    }

    private static void stop(Service service, GpuScheduler scheduler, PrintWriter out) {
        try (scheduler) {
            out.println("Stopping: open posts have " + GRACE.toSeconds() + " seconds to end.");
            out.println("Stopped after counting " + service.stop(GRACE) + " samples.");
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private Service.Settings settings() {
        try {
            if (port < 0 || port > 65_535) {
                throw new IllegalArgumentException("--port must be from 0 to 65535, not " + port);
            }
            if (maxKeys < 1 || maxKeys > MOST_KEYS) {
                throw new IllegalArgumentException("--max-keys must be from 1 to " + MOST_KEYS + ", not " + maxKeys);
            }
            if (scale < Board.COARSEST_SCALE || scale > FINEST_SCALE) {
                throw new IllegalArgumentException(
                        "--scale must be from " + Board.COARSEST_SCALE + " to " + FINEST_SCALE + ", not " + scale);
            }
            for (URI url : publicUrls) {
                if (!url.toString().matches("(?i)https?://[^/?#@]+(/.*)?")) {
                    throw new IllegalArgumentException(
                            "--public-url must be a URL such as https://stats.example.com, not " + url);
                }
            }
            InetSocketAddress address = new InetSocketAddress(InetAddress.getByName(host), port);
            Bins bins = bounds == null ? defaultBounds() : Bins.upperBounds(bounds);
            return new Service.Settings(address, publicUrls, scale, bins, maxKeys, demo);
        } catch (IllegalArgumentException | UnknownHostException e) {
            throw new ParameterException(spec.commandLine(), e.getMessage(), e);
        }
    }

    /** Round numbers at most a third apart, so that {@code histogram_quantile} is close whatever the unit. */
    static Bins defaultBounds() {
        DoubleStream decades = IntStream.range(-4, 9)
                .boxed()
                .flatMapToDouble(power -> IntStream.of(100, 125, 150, 200, 250, 300, 400, 500, 600, 800)
                        .mapToDouble(hundredths ->
                                BigDecimal.valueOf(hundredths, 2 - power).doubleValue()));
        return Bins.upperBounds(
                DoubleStream.concat(DoubleStream.of(0, 1e9), decades).sorted().toArray());
    }
}
