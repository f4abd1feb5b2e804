package io.gpuflux.samples.kafka.merge;

import io.gpuflux.samples.kafka.cluster.Cluster;
import io.gpuflux.samples.kafka.cluster.Gaps;
import io.gpuflux.samples.kafka.cluster.Topics;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.errors.StreamsUncaughtExceptionHandler.StreamThreadExceptionResponse;
import org.apache.kafka.streams.state.Stores;
import org.jspecify.annotations.Nullable;

/** The Kafka Streams application that merges partials into totals, exactly once. */
public final class Merger {
    private static final Duration CLOSING = Duration.ofSeconds(15);

    private Merger() {}

    /** Runs until it is told to stop, or fails. */
    public static void run(
            Cluster cluster,
            Map<String, Object> properties,
            Duration retention,
            boolean acceptGaps,
            BooleanSupplier stopped)
            throws InterruptedException {
        Topics topics = cluster.topics();
        KafkaStreams streams = new KafkaStreams(
                topology(topics, retention),
                new StreamsConfig(properties),
                new MergerClients(new Gaps(cluster, topics.partials(), topics.totals(), acceptGaps)));
        AtomicReference<@Nullable Throwable> failure = new AtomicReference<>();
        // To skip a partial that cannot be read or merged would lose counts in silence.
        streams.setUncaughtExceptionHandler(thrown -> {
            failure.set(thrown);
            return StreamThreadExceptionResponse.SHUTDOWN_CLIENT;
        });
        try {
            streams.start();
            while (!stopped.getAsBoolean()) {
                if (streams.state().hasStartedOrFinishedShuttingDown()) {
                    throw new KafkaException("The merger has stopped", failure.get());
                }
                Thread.sleep(100);
            }
        } finally {
            streams.close(CLOSING);
        }
    }

    public static Map<String, Object> properties(Cluster cluster, Optional<String> id, Optional<Path> stateDirectory) {
        Map<String, Object> required = new HashMap<>();
        required.put(StreamsConfig.APPLICATION_ID_CONFIG, cluster.topics().mergerGroup());
        required.put(StreamsConfig.PROCESSING_GUARANTEE_CONFIG, StreamsConfig.EXACTLY_ONCE_V2);
        // Streams then rewinds a partition with no offset by seekToBeginning, which its consumer checks for a gap.
        required.put(StreamsConfig.mainConsumerPrefix(ConsumerConfig.AUTO_OFFSET_RESET_CONFIG), "earliest");
        id.ifPresent(name -> required.put(
                StreamsConfig.mainConsumerPrefix(ConsumerConfig.GROUP_INSTANCE_ID_CONFIG),
                cluster.topics().merger(name)));
        stateDirectory.ifPresent(directory -> required.put(StreamsConfig.STATE_DIR_CONFIG, directory.toString()));
        Map<String, Object> defaults = Map.of(
                ConsumerConfig.SESSION_TIMEOUT_MS_CONFIG,
                Cluster.FAILURE_TIMEOUT_MILLIS,
                StreamsConfig.COMMIT_INTERVAL_MS_CONFIG,
                1000);
        return cluster.properties(defaults, required);
    }

    static Topology topology(Topics topics, Duration retention) {
        return new Topology()
                .addSource("partials", new ByteArrayDeserializer(), new ByteArrayDeserializer(), topics.partials())
                .addProcessor("merge", () -> new Merging(retention), "partials")
                .addStateStore(
                        Stores.keyValueStoreBuilder(
                                        Stores.persistentKeyValueStore(Merging.STORE),
                                        Serdes.Bytes(),
                                        Serdes.ByteArray())
                                .withCachingEnabled(),
                        "merge")
                .addSink("totals", topics.totals(), new ByteArraySerializer(), new ByteArraySerializer(), "merge");
    }
}
