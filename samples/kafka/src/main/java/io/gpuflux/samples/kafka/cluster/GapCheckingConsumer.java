package io.gpuflux.samples.kafka.cluster;

import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.NoOffsetForPartitionException;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/**
 * A member of a group that sees only committed records, commits nothing by itself, and asks {@link Gaps} wherever Kafka
 * would reset an offset. It is a consumer, and not a step of the worker's loop, so that Kafka Streams can use it too.
 */
public final class GapCheckingConsumer extends KafkaConsumer<byte[], byte[]> {
    private final Gaps gaps;

    public GapCheckingConsumer(Map<String, Object> properties, Gaps gaps) {
        super(pinned(properties), new ByteArrayDeserializer(), new ByteArrayDeserializer());
        this.gaps = gaps;
    }

    @Override
    public ConsumerRecords<byte[], byte[]> poll(Duration timeout) {
        return positioned(() -> super.poll(timeout));
    }

    @Override
    public long position(TopicPartition partition) {
        return positioned(() -> super.position(partition));
    }

    /** The worker and Kafka Streams both call this to rewind a partition that has no committed offset. */
    @Override
    public void seekToBeginning(Collection<TopicPartition> partitions) {
        gaps.start(this, partitions);
    }

    private <T> T positioned(Supplier<T> call) {
        while (true) {
            try {
                return call.get();
            } catch (NoOffsetForPartitionException none) {
                gaps.start(this, none.partitions());
            } catch (OffsetOutOfRangeException outOfRange) {
                gaps.resume(this, outOfRange);
            }
        }
    }

    private static Map<String, Object> pinned(Map<String, Object> properties) {
        Map<String, Object> pinned = new HashMap<>(properties);
        pinned.put(ConsumerConfig.AUTO_OFFSET_RESET_CONFIG, "none");
        pinned.put(ConsumerConfig.ISOLATION_LEVEL_CONFIG, "read_committed");
        pinned.put(ConsumerConfig.ENABLE_AUTO_COMMIT_CONFIG, false);
        return pinned;
    }
}
