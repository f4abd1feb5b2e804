package io.gpuflux.samples.kafka.worker;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * What may be committed once some input has been counted.
 *
 * @param offsets the next offset to read, for each partition that moved
 */
record Receipt(Map<TopicPartition, OffsetAndMetadata> offsets, List<ProducerRecord<byte[], byte[]>> deadLetters) {
    Receipt() {
        this(new HashMap<>(), new ArrayList<>());
    }

    void add(Receipt later) {
        offsets.putAll(later.offsets);
        deadLetters.addAll(later.deadLetters);
    }

    /** Returns roughly how many bytes of dead letters it holds. */
    long weight() {
        return deadLetters.stream()
                .mapToLong(letter -> 512L + length(letter.key()) + length(letter.value()))
                .sum();
    }

    private static int length(byte @Nullable [] bytes) {
        return bytes == null ? 0 : bytes.length;
    }
}
