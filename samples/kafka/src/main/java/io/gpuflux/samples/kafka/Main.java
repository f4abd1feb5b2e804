package io.gpuflux.samples.kafka;

import io.gpuflux.histogram.Window;
import io.gpuflux.samples.kafka.cluster.Cluster;
import io.gpuflux.samples.kafka.demo.Demo;
import io.gpuflux.samples.kafka.demo.Measurement;
import io.gpuflux.samples.kafka.demo.Sandbox;
import io.gpuflux.samples.kafka.merge.Merger;
import io.gpuflux.samples.kafka.worker.Latencies;
import io.gpuflux.samples.kafka.worker.Worker;
import io.gpuflux.scheduler.GpuScheduler;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;

/** The command line. */
@Command(
        name = "samples/run kafka",
        description = "Exact histograms across machines, on Kafka. See docs/scaling.md.",
        sortOptions = false)
public final class Main {
    private static final long REPORT_NANOS = TimeUnit.SECONDS.toNanos(10);

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            scope = ScopeType.INHERIT,
            description = "Show this help.")
    boolean help;

    private final BooleanSupplier stopped;

    private Main(BooleanSupplier stopped) {
        this.stopped = stopped;
    }

    public static void main(String[] arguments) {
        System.getProperties().putIfAbsent("java.util.logging.SimpleFormatter.format", "%4$s: %5$s%6$s%n");
        int status;
        try (Stop stop = Stop.onShutdown()) {
            status = commandLine(stop).execute(arguments);
        }
        System.exit(status);
    }

    /** Returns the commands, which end when they are told that they are stopped. */
    public static CommandLine commandLine(BooleanSupplier stopped) {
        return new CommandLine(new Main(stopped)).setExecutionExceptionHandler((failure, command, parsed) -> {
            command.getErr().println("kafka " + command.getCommandName() + ": " + causes(failure));
            return 1;
        });
    }

    @Command(name = "worker", description = "Count samples, and commit partial histograms.")
    void worker(
            @Mixin ClusterOptions options,
            @Option(
                            names = "--id",
                            paramLabel = "NAME",
                            description =
                                    "Unique, and kept across restarts, so that a new process takes over at once. Default: random.")
                    Optional<String> id,
            @Option(
                            names = "--window",
                            paramLabel = "MS",
                            defaultValue = "10000",
                            description = "The event-time window, the same for all workers. Default: 10000.")
                    long windowMillis,
            @Option(
                            names = "--checkpoint",
                            paramLabel = "MS",
                            defaultValue = "1000",
                            description = "The time between commits. Default: 1000.")
                    long checkpointMillis)
            throws IOException, InterruptedException {
        String name = id.orElseGet(() -> UUID.randomUUID().toString());
        Latencies latencies =
                new Latencies(Duration.ofMillis(windowMillis), Window.time(Duration.ofMillis(checkpointMillis)));
        try (GpuScheduler scheduler = GpuScheduler.create()) {
            var operators = latencies.on(scheduler);
            try (Worker worker = Worker.connect(options.prepare(), name, options.acceptsGaps(), operators)) {
                worker.start();
                long reported = System.nanoTime();
                while (!stopped.getAsBoolean()) {
                    worker.step();
                    if (System.nanoTime() - reported >= REPORT_NANOS) {
                        reported = System.nanoTime();
                        System.out.println("Worker " + name + " has " + worker.meters());
                    }
                }
                System.out.println("Worker " + name + " stops, and has " + worker.meters());
            }
        }
    }

    @Command(name = "merge", description = "Merge the partials by key and window, exactly once.")
    void merge(
            @Mixin ClusterOptions options,
            @Option(
                            names = "--id",
                            paramLabel = "NAME",
                            description =
                                    "Unique, and kept across restarts with --state, so that a new process takes over at once.")
                    Optional<String> id,
            @Option(
                            names = "--retain",
                            paramLabel = "MS",
                            defaultValue = "3600000",
                            description =
                                    "How long a total stays in the state after its last partial. Default: an hour.")
                    long retainMillis,
            @Option(
                            names = "--state",
                            paramLabel = "FOLDER",
                            description = "For local state, one for each process. Default: Kafka Streams' own.")
                    Optional<Path> state)
            throws IOException, InterruptedException {
        if (retainMillis < 1) {
            throw new IllegalArgumentException("--retain must be positive, not " + retainMillis);
        }
        Cluster cluster = options.prepare();
        Merger.run(
                cluster,
                Merger.properties(cluster, id, state),
                Duration.ofMillis(retainMillis),
                options.acceptsGaps(),
                stopped);
    }

    @Command(
            name = "demo",
            description = "Run everything, kill a worker and the merger, and check against a plain loop.")
    int demo(
            @Option(
                            names = "--bootstrap",
                            paramLabel = "HOST:PORT",
                            description =
                                    "Use this cluster, with topics that are deleted afterwards. Default: a new broker on loopback.")
                    Optional<String> bootstrap,
            @Option(
                            names = "--config",
                            paramLabel = "FILE",
                            description = "Kafka client properties, such as for security.")
                    Optional<Path> config)
            throws Exception {
        try (Sandbox sandbox = Sandbox.open(bootstrap, ClusterOptions.settings(config.orElse(null)), stopped)) {
            return Demo.run(sandbox, System.out).isExact() ? 0 : 1;
        }
    }

    @Command(name = "measure", description = "Measure one worker against a new broker on loopback.")
    void measure() throws Exception {
        try (Sandbox sandbox = Sandbox.open(Optional.empty(), Map.of(), stopped)) {
            Measurement.run(sandbox, System.out);
        }
    }

    private static String causes(Throwable failure) {
        String message = failure.getMessage() == null ? failure.toString() : failure.getMessage();
        Throwable cause = failure.getCause();
        if (cause == null) {
            return message;
        }
        // An exception that only wraps another takes its message from it.
        return message.equals(cause.toString()) ? causes(cause) : message + ": " + causes(cause);
    }
}
