package io.gpuflux.samples.kafka.worker;

import io.gpuflux.histogram.Checkpoint;
import io.gpuflux.histogram.KeyedHistograms;
import io.gpuflux.histogram.Samples;
import io.gpuflux.histogram.Windowed;
import io.gpuflux.samples.kafka.cluster.Cluster;
import io.gpuflux.samples.kafka.cluster.GapCheckingConsumer;
import io.gpuflux.samples.kafka.cluster.Gaps;
import io.gpuflux.samples.kafka.cluster.Topics;
import io.gpuflux.samples.kafka.wire.Series;
import java.time.Duration;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRebalanceListener;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.CooperativeStickyAssignor;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.FencedInstanceIdException;
import org.apache.kafka.common.errors.ProducerFencedException;
import org.apache.kafka.common.errors.TimeoutException;
import reactor.core.publisher.Flux;

/**
 * Counts its partitions, and commits each checkpoint's partials, dead letters and offsets in one transaction.
 *
 * <p>One thread polls and commits, so no transaction spans a rebalance. There is one way to recover, whether partitions
 * are revoked or lost or a commit fails: forget all that is in flight, and read again from the committed offsets.
 */
public final class Worker implements AutoCloseable {
    private static final System.Logger LOG = System.getLogger(Worker.class.getName());
    private static final Duration POLL = Duration.ofMillis(20);
    private static final Duration PAUSED_POLL = Duration.ofMillis(2);
    private static final Duration CLOSING = Duration.ofSeconds(5);
    private static final int MOST_FAILURES_IN_A_ROW = 5;

    private final Consumer<byte[], byte[]> consumer;
    private final Producer<byte[], byte[]> producer;
    private final Topics topics;
    private final Duration transactionTimeout;
    private final Function<Flux<Samples<String>>, Flux<Checkpoint<String>>> operators;
    private final Meters meters = new Meters();
    private InFlight inFlight;
    private int failures;

    /** The longest that a transaction has lasted before it failed, since the last one that succeeded. */
    private Duration longestFailure = Duration.ZERO;

    Worker(
            Consumer<byte[], byte[]> consumer,
            Producer<byte[], byte[]> producer,
            Topics topics,
            Duration transactionTimeout,
            Function<Flux<Samples<String>>, Flux<Checkpoint<String>>> operators) {
        this.consumer = consumer;
        this.producer = producer;
        this.topics = topics;
        this.transactionTimeout = transactionTimeout;
        this.operators = operators;
        this.inFlight = new InFlight(operators);
    }

    /** Makes a worker that takes the place of any earlier one with this id, dead or alive. */
    public static Worker connect(
            Cluster cluster,
            String id,
            boolean acceptGaps,
            Function<Flux<Samples<String>>, Flux<Checkpoint<String>>> operators) {
        Topics topics = cluster.topics();
        // Only the classic protocol lets a static member replace one whose session has not yet expired.
        Map<String, Object> membership = cluster.properties(
                Map.of(
                        ConsumerConfig.PARTITION_ASSIGNMENT_STRATEGY_CONFIG, CooperativeStickyAssignor.class.getName(),
                        ConsumerConfig.SESSION_TIMEOUT_MS_CONFIG, Cluster.FAILURE_TIMEOUT_MILLIS,
                        ConsumerConfig.HEARTBEAT_INTERVAL_MS_CONFIG, 1000,
                        ConsumerConfig.MAX_POLL_RECORDS_CONFIG, 10_000,
                        ConsumerConfig.RECEIVE_BUFFER_CONFIG, -1),
                Map.of(
                        ConsumerConfig.GROUP_PROTOCOL_CONFIG, "classic",
                        ConsumerConfig.GROUP_ID_CONFIG, topics.workerGroup(),
                        ConsumerConfig.GROUP_INSTANCE_ID_CONFIG, topics.worker(id)));
        int timeoutMillis = cluster.millis(ProducerConfig.TRANSACTION_TIMEOUT_CONFIG, Cluster.FAILURE_TIMEOUT_MILLIS);
        return new Worker(
                new GapCheckingConsumer(membership, new Gaps(cluster, topics.samples(), topics.partials(), acceptGaps)),
                cluster.producer(
                        Map.of(ProducerConfig.TRANSACTION_TIMEOUT_CONFIG, timeoutMillis),
                        Map.of(ProducerConfig.TRANSACTIONAL_ID_CONFIG, topics.worker(id))),
                topics,
                Duration.ofMillis(timeoutMillis),
                operators);
    }

    /** Aborts the transaction that an earlier worker with this id left open, and joins the group. */
    public void start() {
        producer.initTransactions();
        consumer.subscribe(List.of(topics.samples()), new Rebalances());
    }

    /** Polls once, and commits if there is something to commit. It never waits for the operators. */
    public void step() {
        boolean full = inFlight.isFull();
        if (full) {
            consumer.pause(consumer.assignment());
        } else {
            consumer.resume(consumer.paused());
        }
        ConsumerRecords<byte[], byte[]> records = consumer.poll(full ? PAUSED_POLL : POLL);
        meters.spent(full ? Meters.Phase.PAUSED : Meters.Phase.POLLING);
        meters.read += Intake.add(records, inFlight, topics.deadLetters());
        meters.spent(Meters.Phase.DECODING);
        inFlight.next().ifPresent(this::commit);
        meters.spent(Meters.Phase.COMMITTING);
    }

    public Meters meters() {
        return meters;
    }

    /** Leaves the group at once. The next owner of its partitions reads again what was not committed. */
    @Override
    public void close() {
        forget();
        inFlight.close();
        try {
            producer.close(CLOSING);
        } finally {
            consumer.close(CloseOptions.groupMembershipOperation(CloseOptions.GroupMembershipOperation.LEAVE_GROUP)
                    .withTimeout(CLOSING));
        }
    }

    private void commit(InFlight.Commit commit) {
        long start = System.nanoTime();
        try {
            transact(commit);
        } catch (KafkaException failed) {
            Duration lasted = Duration.ofNanos(System.nanoTime() - start);
            longestFailure = lasted.compareTo(longestFailure) > 0 ? lasted : longestFailure;
            abort(failed);
            forget();
            rewind(consumer.assignment());
            return;
        }
        failures = 0;
        longestFailure = Duration.ZERO;
        meters.committed += commit.samples();
        meters.deadLetters += commit.receipt().deadLetters().size();
    }

    @SuppressWarnings("FutureReturnValueIgnored") // A send that fails makes the commit fail.
    private void transact(InFlight.Commit commit) {
        producer.beginTransaction();
        for (Windowed<KeyedHistograms<String>> window : commit.windows()) {
            Duration length = Duration.between(window.start(), window.end());
            window.value()
                    .byKey()
                    .forEach((key, histogram) -> producer.send(new ProducerRecord<>(
                            topics.partials(),
                            new Series(key, window.start(), length).toBytes(),
                            histogram.toBytes())));
        }
        commit.receipt().deadLetters().forEach(producer::send);
        // The group refuses these offsets if this worker has been expelled without knowing it yet.
        producer.sendOffsetsToTransaction(commit.receipt().offsets(), consumer.groupMetadata());
        producer.commitTransaction();
    }

    /** Throws if this producer cannot go on. */
    private void abort(KafkaException failed) {
        if (failed instanceof FencedInstanceIdException || failed instanceof TimeoutException) {
            throw failed;
        }
        if (failed instanceof ProducerFencedException) {
            throw explained(failed);
        }
        if (++failures == MOST_FAILURES_IN_A_ROW) {
            throw new KafkaException(failures + " commits in a row have failed", explained(failed));
        }
        try {
            producer.abortTransaction();
        } catch (KafkaException cannotAbort) {
            throw explained(cannotAbort);
        }
        LOG.log(System.Logger.Level.WARNING, "A commit failed, so its input is read again: " + explained(failed));
    }

    /**
     * The broker ends a transaction that has timed out by fencing its producer, just as it does for a rival with the same
     * id, and Kafka's message blames a rival for both. Only the time that has passed tells them apart.
     */
    private KafkaException explained(KafkaException failed) {
        if (longestFailure.compareTo(transactionTimeout) < 0) {
            return failed;
        }
        KafkaException timedOut = new KafkaException("A transaction timed out: it lasted " + longestFailure.toMillis()
                + " ms, and transaction.timeout.ms is " + transactionTimeout.toMillis()
                + ". Nothing is lost. Look for a stalled worker or broker, or raise the limit in --config");
        timedOut.addSuppressed(failed);
        return timedOut;
    }

    private void forget() {
        inFlight.close();
        inFlight = new InFlight(operators);
    }

    private void rewind(Set<TopicPartition> partitions) {
        Map<TopicPartition, OffsetAndMetadata> committed = consumer.committed(partitions);
        for (TopicPartition partition : partitions) {
            OffsetAndMetadata offset = committed.get(partition);
            if (offset == null) {
                consumer.seekToBeginning(List.of(partition));
            } else {
                consumer.seek(partition, offset);
            }
        }
    }

    private final class Rebalances implements ConsumerRebalanceListener {
        /** Lost partitions come here too. Counts cannot be split by partition, so those that stay start again as well. */
        @Override
        public void onPartitionsRevoked(Collection<TopicPartition> revoked) {
            if (!inFlight.isEmpty()) {
                forget();
                Set<TopicPartition> kept = new HashSet<>(consumer.assignment());
                revoked.forEach(kept::remove);
                rewind(kept);
            }
        }

        @Override
        public void onPartitionsAssigned(Collection<TopicPartition> assigned) {}
    }
}
