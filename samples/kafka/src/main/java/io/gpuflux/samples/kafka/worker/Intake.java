package io.gpuflux.samples.kafka.worker;

import io.gpuflux.histogram.Samples;
import io.gpuflux.samples.kafka.wire.DeadLetters;
import io.gpuflux.samples.kafka.wire.SampleRecords;
import java.util.Arrays;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;

/** Decodes the records of one poll into blocks. Small records share a block, and a large one is a block by itself. */
final class Intake {
    private static final int SHARED_BLOCK = 1024;

    private final InFlight inFlight;
    private final String deadLetterTopic;
    private final String[] keys = new String[SHARED_BLOCK];
    private final long[] times = new long[SHARED_BLOCK];
    private final double[] values = new double[SHARED_BLOCK];
    private int size;
    private Receipt receipt = new Receipt();

    private Intake(InFlight inFlight, String deadLetterTopic) {
        this.inFlight = inFlight;
        this.deadLetterTopic = deadLetterTopic;
    }

    /** Returns the number of samples. */
    static long add(ConsumerRecords<byte[], byte[]> records, InFlight inFlight, String deadLetterTopic) {
        if (records.isEmpty() && records.nextOffsets().isEmpty()) {
            return 0;
        }
        Intake intake = new Intake(inFlight, deadLetterTopic);
        long samples = 0;
        for (TopicPartition partition : records.partitions()) {
            for (ConsumerRecord<byte[], byte[]> record : records.records(partition)) {
                samples += intake.add(partition, record);
            }
        }
        // These lie past the transaction markers and aborted records that follow the last record.
        intake.receipt.offsets().putAll(records.nextOffsets());
        intake.flush();
        return samples;
    }

    private int add(TopicPartition partition, ConsumerRecord<byte[], byte[]> record) {
        Samples<String> samples;
        ProducerRecord<byte[], byte[]> deadLetter = null;
        try {
            samples = SampleRecords.read(record.value());
        } catch (IllegalArgumentException undecodable) {
            deadLetter = DeadLetters.of(deadLetterTopic, record, String.valueOf(undecodable.getMessage()));
            samples = Samples.of(
                    new String[] {DeadLetters.KEY}, new long[] {record.timestamp()}, new double[] {Double.NaN});
        }
        if (samples.size() > SHARED_BLOCK - size) {
            flush();
        }
        receipt.offsets().put(partition, new OffsetAndMetadata(record.offset() + 1, record.leaderEpoch(), ""));
        if (deadLetter != null) {
            receipt.deadLetters().add(deadLetter);
        }
        if (samples.size() > SHARED_BLOCK) {
            send(samples);
        } else {
            for (int i = 0; i < samples.size(); i++) {
                keys[size] = samples.key(i);
                times[size] = samples.epochMillis(i);
                values[size++] = samples.value(i);
            }
        }
        return samples.size();
    }

    private void flush() {
        if (!receipt.offsets().isEmpty()) {
            send(Samples.of(Arrays.copyOf(keys, size), Arrays.copyOf(times, size), Arrays.copyOf(values, size)));
            size = 0;
        }
    }

    private void send(Samples<String> block) {
        inFlight.add(block, receipt);
        receipt = new Receipt();
    }
}
