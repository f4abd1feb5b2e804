package io.gpuflux.samples.kafka.worker;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gpuflux.histogram.Checkpoint;
import io.gpuflux.histogram.Histogram;
import io.gpuflux.histogram.Samples;
import io.gpuflux.histogram.Window;
import io.gpuflux.samples.kafka.cluster.Topics;
import io.gpuflux.samples.kafka.wire.DeadLetters;
import io.gpuflux.samples.kafka.wire.SampleRecords;
import io.gpuflux.samples.kafka.wire.Series;
import io.gpuflux.scheduler.Backend;
import io.gpuflux.scheduler.GpuScheduler;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import org.apache.kafka.clients.consumer.CommitFailedException;
import org.apache.kafka.clients.consumer.ConsumerRebalanceListener;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.MockConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.MockProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.ProducerFencedException;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Sinks;

/** The moments that a real broker gives only by chance, on Kafka's mock clients. */
@Timeout(60)
class WorkerTest {
    private static final Topics TOPICS = new Topics("test");
    private static final TopicPartition KEPT = new TopicPartition(TOPICS.samples(), 0);
    private static final TopicPartition MOVED = new TopicPartition(TOPICS.samples(), 1);

    private final GpuScheduler scheduler =
            GpuScheduler.builder().backend(Backend.JVM).build();
    private final MockProducer<byte[], byte[]> producer =
            new MockProducer<>(true, null, new ByteArraySerializer(), new ByteArraySerializer());
    private final Map<TopicPartition, OffsetAndMetadata> passedMarkers = new HashMap<>();
    private ConsumerRebalanceListener listener;
    private Worker worker;

    private final MockConsumer<byte[], byte[]> consumer = new MockConsumer<>("earliest") {
        @Override
        public void subscribe(Collection<String> topics, ConsumerRebalanceListener given) {
            listener = given;
            super.subscribe(topics, given);
        }

        @Override
        public synchronized ConsumerRecords<byte[], byte[]> poll(Duration timeout) {
            Map<TopicPartition, OffsetAndMetadata> moved = Map.copyOf(passedMarkers);
            passedMarkers.clear();
            return moved.isEmpty() ? super.poll(timeout) : new ConsumerRecords<>(Map.of(), moved);
        }
    };

    @AfterEach
    void close() {
        worker.close();
        scheduler.close();
    }

    @Test
    void commitsTheOffsetsOfExactlyWhatItCounted() {
        start(2000);
        add(KEPT, 0, packed(2000));
        add(KEPT, 5, packed(1999));

        stepUntil(() -> producer.commitCount() == 1);

        assertThat(counted("a")).isEqualTo(2000);
        assertThat(committed()).isEqualTo(Map.of(KEPT, 1L));
    }

    @Test
    void movesPastMarkersOnlyAfterTheRecordsBeforeThem() {
        start(2);
        add(KEPT, 0, packed(1));
        worker.step();
        passedMarkers.put(KEPT, new OffsetAndMetadata(4));
        worker.step();
        assertThat(producer.commitCount()).isZero();

        add(MOVED, 0, packed(1));
        stepUntil(() -> producer.commitCount() == 1);
        assertThat(committed()).isEqualTo(Map.of(KEPT, 4L, MOVED, 1L));

        passedMarkers.put(MOVED, new OffsetAndMetadata(2));
        worker.step();
        assertThat(committed()).isEqualTo(Map.of(KEPT, 4L, MOVED, 2L));
    }

    @Test
    void aRevocationDropsWhatIsInFlightAndRewindsTheRest() {
        start(3);
        add(KEPT, 0, packed(1));
        add(MOVED, 0, new byte[] {9});
        worker.step();

        consumer.rebalance(List.of(KEPT));

        assertThat(consumer.position(KEPT)).isZero();
        add(KEPT, 0, packed(1));
        add(KEPT, 1, packed(2));
        stepUntil(() -> producer.commitCount() == 1);
        assertThat(counted("a")).isEqualTo(3);
        assertThat(sentTo(TOPICS.deadLetters())).isEmpty();
        assertThat(committed()).isEqualTo(Map.of(KEPT, 2L));
    }

    @Test
    void nothingOfLostPartitionsIsCommitted() {
        start(3);
        add(MOVED, 0, packed(2));
        worker.step();

        listener.onPartitionsLost(List.of(KEPT, MOVED));

        add(KEPT, 0, packed(3));
        stepUntil(() -> producer.commitCount() == 1);
        assertThat(counted("a")).isEqualTo(3);
        assertThat(committed()).isEqualTo(Map.of(KEPT, 1L));
    }

    @Test
    void aDeadLetterOfAFailedCommitIsSentAndCountedOnce() {
        start(1);
        consumer.commitSync(Map.of(KEPT, new OffsetAndMetadata(7)));
        producer.sendOffsetsToTransactionException = new CommitFailedException();
        add(KEPT, 7, null);
        stepUntil(producer::transactionAborted);
        assertThat(consumer.position(KEPT)).isEqualTo(7);

        producer.sendOffsetsToTransactionException = null;
        add(KEPT, 7, null);
        stepUntil(() -> producer.commitCount() == 1);

        assertThat(sentTo(TOPICS.deadLetters())).hasSize(1);
        assertThat(counted(DeadLetters.KEY)).isEqualTo(1);
        assertThat(worker.meters()).hasToString("committed 0 samples and 1 dead letters");
    }

    @Test
    void stopsWhenCommitsKeepFailing() {
        start(1);
        producer.commitTransactionException = new KafkaException("refused");

        assertThatThrownBy(() -> stepUntil(() -> {
                    if (consumer.position(KEPT) == 0) {
                        add(KEPT, 0, packed(1));
                    }
                    return false;
                }))
                .hasMessage("5 commits in a row have failed")
                .hasRootCauseMessage("refused");
    }

    @Test
    void stopsWhenAnotherHasTakenItsId() {
        start(1);
        producer.commitTransactionException = new ProducerFencedException("fenced");
        add(KEPT, 0, packed(1));

        assertThatThrownBy(() -> stepUntil(() -> false)).isInstanceOf(ProducerFencedException.class);
    }

    @Test
    void pausesUnderBackpressureAndKeepsPolling() {
        Sinks.Empty<Void> gate = Sinks.empty();
        var operators = operators(1_100_000);
        start(blocks -> operators.apply(blocks.delaySubscription(gate.asMono())));
        byte[] batch = packed(50_000);
        for (int offset = 0; offset < 21; offset++) {
            add(KEPT, offset, batch);
        }
        worker.step();
        add(KEPT, 21, batch);
        AtomicBoolean polled = new AtomicBoolean();
        consumer.schedulePollTask(() -> polled.set(true));

        worker.step();

        assertThat(polled).isTrue();
        assertThat(consumer.paused()).containsExactlyInAnyOrder(KEPT, MOVED);
        assertThat(worker.meters().read()).isEqualTo(1_050_000);
        gate.tryEmitEmpty().orThrow();
        stepUntil(() -> producer.commitCount() == 1);
        assertThat(counted("a")).isEqualTo(1_100_000);
    }

    private Function<Flux<Samples<String>>, Flux<Checkpoint<String>>> operators(long samplesInACheckpoint) {
        return new Latencies(Duration.ofSeconds(10), Window.count(samplesInACheckpoint)).on(scheduler);
    }

    private void start(long samplesInACheckpoint) {
        start(operators(samplesInACheckpoint));
    }

    private void start(Function<Flux<Samples<String>>, Flux<Checkpoint<String>>> operators) {
        worker = new Worker(consumer, producer, TOPICS, Duration.ofMinutes(1), operators);
        worker.start();
        consumer.updateBeginningOffsets(Map.of(KEPT, 0L, MOVED, 0L));
        consumer.rebalance(List.of(KEPT, MOVED));
    }

    private void add(TopicPartition partition, long offset, byte[] value) {
        consumer.addRecord(new ConsumerRecord<>(partition.topic(), partition.partition(), offset, null, value));
    }

    private void stepUntil(BooleanSupplier condition) {
        while (!condition.getAsBoolean()) {
            assertThat(Thread.interrupted()).as("timed out").isFalse();
            worker.step();
        }
    }

    private List<ProducerRecord<byte[], byte[]>> sentTo(String topic) {
        return producer.history().stream()
                .filter(sent -> sent.topic().equals(topic))
                .toList();
    }

    private long counted(String key) {
        return sentTo(TOPICS.partials()).stream()
                .filter(partial -> Series.fromBytes(partial.key()).key().equals(key))
                .mapToLong(partial -> Histogram.fromBytes(partial.value()).total())
                .sum();
    }

    private Map<TopicPartition, Long> committed() {
        Map<TopicPartition, Long> offsets = new HashMap<>();
        producer.consumerGroupOffsetsHistory().stream()
                .flatMap(groups -> groups.values().stream())
                .forEach(commit -> commit.forEach((partition, offset) -> offsets.put(partition, offset.offset())));
        return offsets;
    }

    private static byte[] packed(int size) {
        String[] keys = new String[size];
        Arrays.fill(keys, "a");
        return SampleRecords.packed(Samples.of(keys, new long[size], new double[size]));
    }
}
