package io.gpuflux.samples.kafka;

import io.gpuflux.samples.kafka.cluster.Cluster;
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

    Cluster cluster() throws IOException {
        return new Cluster(bootstrap, settings(config), new Topics(prefix));
    }

    static Map<String, String> settings(@Nullable Path config) throws IOException {
        return config == null ? Map.of() : Utils.propsToStringMap(Utils.loadProps(config.toString()));
    }
}
