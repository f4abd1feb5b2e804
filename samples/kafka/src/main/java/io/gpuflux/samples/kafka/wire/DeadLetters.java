package io.gpuflux.samples.kafka.wire;

import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.jspecify.annotations.Nullable;

/** The records of the dead-letter topic: the original key and value, with headers that say where from and why. */
public final class DeadLetters {
    /** Each dead letter is also counted as one NaN under this key, in the window of its record's timestamp. */
    public static final String KEY = "!undecodable";

    /** A dead letter that the broker refused for its size would stop its partition for good. */
    private static final int LONGEST_PART = 256 * 1024;

    private DeadLetters() {}

    public static ProducerRecord<byte[], byte[]> of(String topic, ConsumerRecord<byte[], byte[]> bad, String reason) {
        ProducerRecord<byte[], byte[]> letter = new ProducerRecord<>(topic, head(bad.key()), head(bad.value()));
        letter.headers()
                .add("gpuflux.version", text(Wire.VERSION))
                .add("gpuflux.topic", text(bad.topic()))
                .add("gpuflux.partition", text(bad.partition()))
                .add("gpuflux.offset", text(bad.offset()))
                .add("gpuflux.reason", text(reason));
        return letter;
    }

    private static byte @Nullable [] head(byte @Nullable [] bytes) {
        return bytes == null || bytes.length <= LONGEST_PART ? bytes : Arrays.copyOf(bytes, LONGEST_PART);
    }

    private static byte[] text(Object value) {
        return value.toString().getBytes(StandardCharsets.UTF_8);
    }
}
