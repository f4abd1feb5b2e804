package io.gpuflux.samples.kafka;

import io.gpuflux.samples.kafka.cluster.Cluster;
import io.gpuflux.samples.kafka.cluster.Gaps;
import io.gpuflux.samples.kafka.cluster.PinnedSettings;
import io.gpuflux.samples.kafka.cluster.TopicSetup;
import io.gpuflux.samples.kafka.cluster.Topics;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import org.apache.kafka.common.utils.Utils;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that say where a worker or a merger works. */
final class ClusterOptions {
    @Option(names = "--bootstrap", required = true, paramLabel = "HOST:PORT", description = "The cluster's brokers.")
    private String bootstrap = "";

    @Option(names = "--config", paramLabel = "FILE", description = "Kafka client properties, such as for security.")
    private @Nullable Path config;

    @Option(names = "--prefix", paramLabel = "NAME", description = "Starts each topic's name. Default: gpuflux.")
    private String prefix = "gpuflux";

    @Option(
            names = Gaps.FLAG,
            description = "Go on, with a warning, when records were deleted unread or the group's offsets are lost.")
    private boolean acceptGaps;

    /** Returns the cluster, once its topics exist and have been checked. */
    Cluster prepare() throws IOException, InterruptedException {
        Cluster cluster = new Cluster(bootstrap, settings(config), new Topics(prefix));
        TopicSetup.run(cluster).forEach(ClusterOptions::warn);
        return cluster;
    }

    boolean acceptsGaps() {
        return acceptGaps;
    }

    static Map<String, String> settings(@Nullable Path config) throws IOException {
        Map<String, String> settings =
                config == null ? Map.of() : Utils.propsToStringMap(Utils.loadProps(config.toString()));
        PinnedSettings.warnings(settings).forEach(ClusterOptions::warn);
        return settings;
    }

    private static void warn(String warning) {
        System.getLogger(ClusterOptions.class.getName()).log(System.Logger.Level.WARNING, warning);
    }
}
