package io.gpuflux.samples.kafka.cluster;

import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AdminClientConfig;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.common.config.ConfigDef;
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

    /** A third of Kafka's own, so that a wrong address is reported sooner. */
    static final int ADMIN_TIMEOUT_MILLIS = 20_000;

    /** Returns the defaults, overridden by those of the user's settings that are not pinned, then by the required ones. */
    public Map<String, Object> properties(Map<String, ?> defaults, Map<String, ?> required) {
        Map<String, Object> properties = new HashMap<>(defaults);
        properties.putAll(PinnedSettings.removeFrom(settings));
        properties.putAll(required);
        properties.put(AdminClientConfig.BOOTSTRAP_SERVERS_CONFIG, bootstrap);
        return properties;
    }

    /** Returns a time that the user may have set, in milliseconds. */
    public int millis(String name, int byDefault) {
        String value = settings.get(name);
        return value == null ? byDefault : (Integer) ConfigDef.parseType(name, value, ConfigDef.Type.INT);
    }

    /** Kafka refuses a call's timeout that is below a request's, so each default gives way to the user's other value. */
    public Admin admin() {
        String call = AdminClientConfig.DEFAULT_API_TIMEOUT_MS_CONFIG;
        String request = AdminClientConfig.REQUEST_TIMEOUT_MS_CONFIG;
        return Admin.create(properties(
                Map.of(
                        call, Math.max(ADMIN_TIMEOUT_MILLIS, millis(request, ADMIN_TIMEOUT_MILLIS)),
                        request, Math.min(ADMIN_TIMEOUT_MILLIS, millis(call, ADMIN_TIMEOUT_MILLIS))),
                Map.of()));
    }

    /** Returns a consumer in no group, which reads the committed records of its partitions from the earliest on. */
    public Consumer<byte[], byte[]> reader() {
        Map<String, Object> properties = properties(
                Map.of(ConsumerConfig.FETCH_MAX_WAIT_MS_CONFIG, 50),
                Map.of(
                        ConsumerConfig.ISOLATION_LEVEL_CONFIG, "read_committed",
                        ConsumerConfig.AUTO_OFFSET_RESET_CONFIG, "earliest"));
        return new KafkaConsumer<>(properties, new ByteArrayDeserializer(), new ByteArrayDeserializer());
    }

    public Producer<byte[], byte[]> producer(Map<String, ?> defaults, Map<String, ?> required) {
        return new KafkaProducer<>(
                properties(defaults, required), new ByteArraySerializer(), new ByteArraySerializer());
    }
}
