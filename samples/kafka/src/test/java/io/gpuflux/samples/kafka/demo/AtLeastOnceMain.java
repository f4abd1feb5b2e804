package io.gpuflux.samples.kafka.demo;

import io.gpuflux.samples.kafka.Main;
import io.gpuflux.samples.kafka.cluster.Cluster;
import io.gpuflux.samples.kafka.cluster.Topics;
import io.gpuflux.samples.kafka.merge.Merger;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.streams.StreamsConfig;
import picocli.CommandLine.ParseResult;

/** The application as it would be if someone weakened the merger's guarantee, and changed nothing else. */
final class AtLeastOnceMain {
    private AtLeastOnceMain() {}

    public static void main(String[] arguments) throws InterruptedException {
        if (!arguments[0].equals("merge")) {
            // Opening OpenCL would only slow each worker's start.
            System.setProperty("gpuflux.backend", "JVM");
            Main.main(arguments);
            return;
        }
        ParseResult options = Main.commandLine(() -> false).parseArgs(arguments).subcommand();
        Cluster cluster = new Cluster(
                options.matchedOptionValue("--bootstrap", ""),
                Map.of(),
                new Topics(options.matchedOptionValue("--prefix", "")));
        Map<String, Object> properties = Merger.properties(
                cluster,
                options.matchedOptionValue("--id", Optional.<String>empty()),
                options.matchedOptionValue("--state", Optional.<Path>empty()));
        properties.put(StreamsConfig.PROCESSING_GUARANTEE_CONFIG, StreamsConfig.AT_LEAST_ONCE);
        Merger.run(cluster, properties, Duration.ofHours(1), false, () -> false);
    }
}
