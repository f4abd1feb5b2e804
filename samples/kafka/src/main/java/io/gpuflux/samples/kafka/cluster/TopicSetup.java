package io.gpuflux.samples.kafka.cluster;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.config.TopicConfig;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.TopicExistsException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;

/** Creates those of a deployment's topics that are missing, and checks that all four can keep counts exact. */
public final class TopicSetup {
    private static final int PARTITIONS = 12;

    private final Admin admin;
    private final Topics topics;
    private final List<String> warnings = new ArrayList<>();

    private TopicSetup(Admin admin, Topics topics) {
        this.admin = admin;
        this.topics = topics;
    }

    /** Returns what the user should be warned of. New topics have the broker's default replication. */
    public static List<String> run(Cluster cluster) throws InterruptedException {
        return run(cluster, PARTITIONS);
    }

    public static List<String> run(Cluster cluster, int partitions) throws InterruptedException {
        try (Admin admin = cluster.admin()) {
            TopicSetup setup = new TopicSetup(admin, cluster.topics());
            List<NewTopic> wanted = setup.wanted(partitions);
            setup.create(wanted);
            setup.checkReplicas(wanted.stream().map(NewTopic::name).toList());
            setup.refuseCompaction(cluster.topics().samples());
            setup.refuseCompaction(cluster.topics().partials());
            return setup.warnings;
        } catch (ExecutionException failed) {
            throw new KafkaException("Cannot find or create the topics at " + cluster.bootstrap(), failed.getCause());
        }
    }

    private List<NewTopic> wanted(int partitions) {
        return List.of(
                topic(topics.samples(), partitions, "delete"),
                topic(topics.partials(), partitions, "delete"),
                topic(topics.deadLetters(), 1, "delete"),
                topic(topics.totals(), partitions, "compact,delete"));
    }

    private void create(List<NewTopic> wanted) throws InterruptedException, ExecutionException {
        Set<String> existing = admin.listTopics().names().get();
        List<NewTopic> missing = wanted.stream()
                .filter(topic -> !existing.contains(topic.name()))
                .toList();
        for (KafkaFuture<Void> creation : admin.createTopics(missing).values().values()) {
            try {
                creation.get();
            } catch (ExecutionException failed) {
                // Another process that starts at the same time may be first.
                if (!(failed.getCause() instanceof TopicExistsException)) {
                    throw failed;
                }
            }
        }
    }

    private void checkReplicas(List<String> names) throws InterruptedException, ExecutionException {
        List<String> single = onceKnown(() -> admin.describeTopics(names).allTopicNames()).values().stream()
                .filter(topic -> topic.partitions().stream()
                        .anyMatch(partition -> partition.replicas().size() == 1))
                .map(TopicDescription::name)
                .sorted()
                .toList();
        if (!single.isEmpty()) {
            warnings.add("Counts will not survive the loss of a broker's disk, since these topics have one replica: "
                    + String.join(", ", single));
        }
    }

    /** Compaction keeps only the last record with each key, and leaves no trace of the others that a reader could see. */
    private void refuseCompaction(String topic) throws InterruptedException, ExecutionException {
        ConfigResource resource = new ConfigResource(ConfigResource.Type.TOPIC, topic);
        Map<ConfigResource, Config> configs;
        try {
            configs = onceKnown(() -> admin.describeConfigs(List.of(resource)).all());
        } catch (ExecutionException failed) {
            if (!(failed.getCause() instanceof AuthorizationException)) {
                throw failed;
            }
            warnings.add("Not allowed to read the settings of " + topic + ". It must not be compacted");
            return;
        }
        for (Config config : configs.values()) {
            String policy = config.get(TopicConfig.CLEANUP_POLICY_CONFIG).value();
            if (policy.contains(TopicConfig.CLEANUP_POLICY_COMPACT)) {
                throw new KafkaException(topic + " has cleanup.policy=" + policy
                        + ", which would drop records before they are counted. Set it to delete");
            }
        }
    }

    /** Brokers learn of a new topic a little after the controller has made it. */
    private static <T> T onceKnown(Supplier<KafkaFuture<T>> question) throws InterruptedException, ExecutionException {
        long start = System.nanoTime();
        while (true) {
            try {
                return question.get().get();
            } catch (ExecutionException failed) {
                if (!(failed.getCause() instanceof UnknownTopicOrPartitionException)
                        || TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - start) > Cluster.ADMIN_TIMEOUT_MILLIS) {
                    throw failed;
                }
                Thread.sleep(50);
            }
        }
    }

    private static NewTopic topic(String name, int partitions, String cleanup) {
        return new NewTopic(name, Optional.of(partitions), Optional.empty())
                .configs(Map.of(TopicConfig.CLEANUP_POLICY_CONFIG, cleanup));
    }
}
