package io.gpuflux.samples.kafka.cluster;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AdminClientConfig;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.config.TopicConfig;
import org.apache.kafka.common.errors.TopicExistsException;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/**
 * Makes the clients of one deployment. The user's settings win over the defaults here, but not over what exactness needs.
 *
 * @param settings the user's client properties, such as those for security
 */
public record Cluster(String bootstrap, Map<String, String> settings, Topics topics) {
    /** How long a dead process holds its partitions and its open transaction, if none with its id replaces it. */
    public static final int FAILURE_TIMEOUT_MILLIS = 10_000;

    private static final int PARTITIONS = 12;
    private static final int ADMIN_TIMEOUT_MILLIS = 20_000;

    /** Returns the defaults, overridden by the user's settings, overridden by the required ones. */
    public Properties properties(Map<String, ?> defaults, Map<String, ?> required) {
        Properties properties = new Properties();
        properties.putAll(defaults);
        properties.putAll(settings);
        properties.putAll(required);
        properties.put(AdminClientConfig.BOOTSTRAP_SERVERS_CONFIG, bootstrap);
        return properties;
    }

    public Admin admin() {
        return Admin.create(properties(
                Map.of(
                        AdminClientConfig.DEFAULT_API_TIMEOUT_MS_CONFIG, ADMIN_TIMEOUT_MILLIS,
                        AdminClientConfig.REQUEST_TIMEOUT_MS_CONFIG, ADMIN_TIMEOUT_MILLIS),
                Map.of()));
    }

    /** Returns a consumer that sees only committed records, starts at the earliest and commits nothing by itself. */
    public Consumer<byte[], byte[]> consumer(Map<String, ?> defaults, Map<String, ?> required) {
        Properties properties = properties(defaults, required);
        properties.put(ConsumerConfig.ISOLATION_LEVEL_CONFIG, "read_committed");
        properties.put(ConsumerConfig.AUTO_OFFSET_RESET_CONFIG, "earliest");
        properties.put(ConsumerConfig.ENABLE_AUTO_COMMIT_CONFIG, false);
        return new KafkaConsumer<>(properties, new ByteArrayDeserializer(), new ByteArrayDeserializer());
    }

    public Producer<byte[], byte[]> producer(Map<String, ?> defaults, Map<String, ?> required) {
        return new KafkaProducer<>(
                properties(defaults, required), new ByteArraySerializer(), new ByteArraySerializer());
    }

    /** Creates those of the four topics that do not exist, with the broker's default replication. */
    public void createTopics() throws InterruptedException {
        createTopics(PARTITIONS);
    }

    public void createTopics(int partitions) throws InterruptedException {
        List<NewTopic> wanted = List.of(
                topic(topics.samples(), partitions),
                topic(topics.partials(), partitions),
                topic(topics.deadLetters(), 1),
                topic(topics.totals(), partitions)
                        .configs(Map.of(TopicConfig.CLEANUP_POLICY_CONFIG, "compact,delete")));
        try (Admin admin = admin()) {
            Set<String> existing = admin.listTopics().names().get();
            List<NewTopic> missing = wanted.stream()
                    .filter(topic -> !existing.contains(topic.name()))
                    .toList();
            for (KafkaFuture<Void> creation :
                    admin.createTopics(missing).values().values()) {
                awaitCreation(creation);
            }
        } catch (ExecutionException failed) {
            throw new KafkaException("Cannot find or create the topics at " + bootstrap, failed.getCause());
        }
    }

    /** Another process that starts at the same time may be first. */
    private static void awaitCreation(KafkaFuture<Void> creation) throws InterruptedException, ExecutionException {
        try {
            creation.get();
        } catch (ExecutionException failed) {
            if (!(failed.getCause() instanceof TopicExistsException)) {
                throw failed;
            }
        }
    }

    private static NewTopic topic(String name, int partitions) {
        return new NewTopic(name, Optional.of(partitions), Optional.empty());
    }
}
