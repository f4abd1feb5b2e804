package io.gpuflux.samples.kafka.demo;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuflux.samples.kafka.cluster.Cluster;
import io.gpuflux.samples.kafka.wire.Fixtures;
import io.gpuflux.samples.kafka.wire.Instalment;
import io.gpuflux.samples.kafka.wire.Series;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;

class DemoTest {
    private static final Series SERIES = new Series("a", Instant.EPOCH, Traffic.WINDOW);

    /**
     * The kill lands inside a transaction only most of the time, so the run also begins with one that an earlier worker
     * "b" has left open. It would block all readers for longer than they wait, and its partial would be one too many.
     */
    @Test
    void everyBucketIsExactThroughARebalanceAndAKill() throws Exception {
        Path directory;
        try (Sandbox sandbox = Sandbox.open(Optional.empty(), Map.of(), () -> false)) {
            directory = sandbox.directory();
            sandbox.createTopics(Traffic.PARTITIONS);
            leaveTransactionOpen(sandbox, "b");

            Verdict verdict = Demo.run(sandbox, System.out);

            assertThat(verdict).matches(Verdict::isExact);
            assertThat(verdict.samples()).isGreaterThan(50_000);
            assertThat(ProcessHandle.current().children()).hasSize(3);
        }
        assertThat(ProcessHandle.current().children()).isEmpty();
        assertThat(directory).doesNotExist();
    }

    @Test
    void anyDifferenceIsWrong() {
        Cell low = new Cell(SERIES, 4);
        Cell high = new Cell(SERIES, 34);
        List<ConsumerRecord<byte[], byte[]>> once = List.of(total(0), total(0));
        List<ConsumerRecord<byte[], byte[]>> twice = List.of(total(0), total(9));

        assertThat(new Verdict(Map.of(low, 1L, high, 1L), 0, once, 0).isExact()).isTrue();
        assertThat(new Verdict(Map.of(low, 1L, high, 1L), 0, twice, 0).isExact())
                .isFalse();
        assertThat(new Verdict(Map.of(low, 1L), 0, once, 0).isExact()).isFalse();
        assertThat(new Verdict(Map.of(low, 1L, high, 1L), 0, once, 1).isExact()).isFalse();
        assertThat(new Verdict(Map.of(low, 1L, high, 1L), 1, once, 1).isExact()).isFalse();
        assertThat(new Verdict(Map.of(low, 1L, high, 2L), 0, once, 0).toString())
                .contains("bucket=34] has 1, not 2");
    }

    private static ConsumerRecord<byte[], byte[]> total(long firstOffset) {
        return new ConsumerRecord<>(
                "totals", 0, 0, new Instalment(SERIES, firstOffset).toBytes(), Fixtures.bytes("histogram"));
    }

    private static void leaveTransactionOpen(Sandbox sandbox, String worker) throws Exception {
        Cluster cluster = sandbox.cluster();
        Producer<byte[], byte[]> producer = cluster.producer(
                Map.of(ProducerConfig.TRANSACTION_TIMEOUT_CONFIG, 600_000),
                Map.of(ProducerConfig.TRANSACTIONAL_ID_CONFIG, cluster.topics().worker(worker)));
        try {
            producer.initTransactions();
            producer.beginTransaction();
            producer.send(new ProducerRecord<>(
                            cluster.topics().partials(), SERIES.toBytes(), Fixtures.bytes("histogram")))
                    .get();
        } finally {
            // With time to spare, it would abort the transaction.
            producer.close(Duration.ZERO);
        }
        try (Observer observer = new Observer(sandbox)) {
            assertThat(observer.hasOpenTransaction(worker)).isTrue();
        }
    }
}
