package io.gpuflux.samples.kafka.worker;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.gpuflux.histogram.Window;
import io.gpuflux.samples.kafka.cluster.Cluster;
import io.gpuflux.samples.kafka.cluster.GapCheckingConsumer;
import io.gpuflux.samples.kafka.cluster.Gaps;
import io.gpuflux.samples.kafka.cluster.TopicSetup;
import io.gpuflux.samples.kafka.cluster.Topics;
import io.gpuflux.samples.kafka.demo.Sandbox;
import io.gpuflux.samples.kafka.demo.SharedBroker;
import io.gpuflux.samples.kafka.wire.SampleRecords;
import io.gpuflux.scheduler.Backend;
import io.gpuflux.scheduler.GpuScheduler;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.TransactionState;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A real broker fences a producer for two reasons, with the same error. */
@Timeout(60)
class FencingTest {
    @RegisterExtension
    static final SharedBroker BROKER = new SharedBroker();

    private static final String ID = "fencing-test";

    @Test
    void aTransactionThatTimedOutIsNotBlamedOnARival() throws Exception {
        Throwable failure = failure(Duration.ofMillis(500), admin -> {
            while (join(admin.describeTransactions(List.of(ID)).description(ID)).state() == TransactionState.ONGOING) {
                LockSupport.parkNanos(20_000_000);
            }
        });

        assertThat(failure)
                .hasMessageContainingAll("timed out", "transaction.timeout.ms is 500")
                .hasNoCause();
    }

    @Test
    void aRivalIsNotBlamedOnATimeout() throws Exception {
        Throwable failure = failure(
                Duration.ofMinutes(1),
                admin -> join(admin.fenceProducers(List.of(ID)).all()));

        assertThat(failure).hasStackTraceContaining("newer producer").hasMessageNotContaining("timed out");
    }

    /** Returns what stops a worker, when something happens just before it commits a transaction. */
    private static Throwable failure(Duration timeout, Consumer<Admin> beforeCommit) throws Exception {
        try (Sandbox sandbox = BROKER.sandbox(Map.of());
                Admin admin = sandbox.cluster().admin();
                GpuScheduler scheduler =
                        GpuScheduler.builder().backend(Backend.JVM).build()) {
            Cluster cluster = sandbox.cluster();
            Topics topics = cluster.topics();
            TopicSetup.run(cluster, 1);
            try (Producer<byte[], byte[]> input = cluster.producer(Map.of(), Map.of())) {
                input.send(new ProducerRecord<>(topics.samples(), SampleRecords.single("a", 0, 1)))
                        .get();
            }
            Map<String, Object> transactional =
                    Map.of("transactional.id", ID, "transaction.timeout.ms", (int) timeout.toMillis());
            var producer =
                    new KafkaProducer<>(
                            cluster.properties(Map.of(), transactional),
                            new ByteArraySerializer(),
                            new ByteArraySerializer()) {
                        @Override
                        public void commitTransaction() {
                            flush();
                            beforeCommit.accept(admin);
                            super.commitTransaction();
                        }
                    };
            var consumer = new GapCheckingConsumer(
                    cluster.properties(Map.of(), Map.of("group.id", topics.workerGroup())),
                    new Gaps(cluster, topics.samples(), topics.partials(), false));
            var operators = new Latencies(Duration.ofSeconds(1), Window.count(1)).on(scheduler);
            try (Worker worker = new Worker(consumer, producer, topics, timeout, operators)) {
                worker.start();
                return catchThrowable(() -> {
                    while (worker.meters().committed() == 0) {
                        worker.step();
                    }
                });
            }
        }
    }

    private static <T> T join(KafkaFuture<T> future) {
        return future.toCompletionStage().toCompletableFuture().join();
    }
}
