package io.gpuflux.samples.kafka.demo;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuflux.samples.kafka.cluster.Cluster;
import io.gpuflux.samples.kafka.wire.Fixtures;
import io.gpuflux.samples.kafka.wire.Series;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class DemoTest {
    @RegisterExtension
    static final SharedBroker BROKER = new SharedBroker();

    private static final Series SERIES = new Series("a", Instant.EPOCH, Traffic.WINDOW);

    /** Each of these would lose counts, double them or stop the start, if it were simply passed on. */
    private static final Map<String, String> CARELESS = Map.of(
            "partitioner.class", "org.apache.kafka.clients.producer.RoundRobinPartitioner",
            "main.consumer.isolation.level", "read_uncommitted",
            "restore.consumer.isolation.level", "read_uncommitted",
            "processing.guarantee", "at_least_once",
            "request.timeout.ms", "30000");

    /**
     * The worker's kill lands inside a transaction only most of the time, so the run also begins with one that an earlier worker
     * "b" has left open. It would block all readers for longer than they wait, and its partial would be one too many.
     */
    @Test
    void everyBucketIsExactThroughARebalanceAndTwoKills() throws Exception {
        Path directory;
        try (Sandbox sandbox = BROKER.sandbox(CARELESS)) {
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
    void aMergerAtLeastOnceIsWrong() throws Exception {
        try (Sandbox sandbox = BROKER.sandbox(Map.of())) {
            Verdict verdict = Demo.run(sandbox, AtLeastOnceMain.class, System.out);

            assertThat(verdict.isExact()).isFalse();
            assertThat(verdict.toString()).contains("not merged exactly once");
        }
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
