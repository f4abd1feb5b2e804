package io.gpuflux.samples.kafka.demo;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gpuflux.histogram.Histogram;
import io.gpuflux.histogram.Samples;
import io.gpuflux.samples.kafka.Main;
import io.gpuflux.samples.kafka.cluster.Topics;
import io.gpuflux.samples.kafka.wire.Fixtures;
import io.gpuflux.samples.kafka.wire.SampleRecords;
import io.gpuflux.samples.kafka.wire.Series;
import java.io.ByteArrayOutputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.logging.Logger;
import java.util.logging.SimpleFormatter;
import java.util.logging.StreamHandler;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.admin.RemoveMembersFromConsumerGroupOptions;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.RecordTooLargeException;
import org.apache.kafka.common.utils.Utils;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The worker's and the merger's commands, in this process, against a real broker. */
class CommandsTest {
    @RegisterExtension
    static final SharedBroker BROKER = new SharedBroker();

    private static final int PARTITIONS = 2;
    private static final String ACCEPT = "--accept-gaps";
    private static final String NO_WAITING = """
            fetch.max.wait.ms=10
            retry.backoff.ms=10
            poll.ms=10
            commit.interval.ms=50
            """;

    /** Each reads a topic in a group. The records that the tests give them hold two samples each. */
    enum Stage {
        WORKER,
        MERGER
    }

    private record Outcome(int status, String error, String log) {}

    private Sandbox sandbox;
    private Topics topics;
    private Observer observer;
    private Admin admin;
    private Producer<byte[], byte[]> producer;
    private String config = "";

    @BeforeEach
    void open() throws Exception {
        sandbox = BROKER.sandbox(Map.of("linger.ms", "0", "retry.backoff.ms", "10"));
        topics = sandbox.cluster().topics();
        observer = new Observer(sandbox);
        admin = sandbox.cluster().admin();
        producer = sandbox.cluster().producer(Map.of(), Map.of());
    }

    @AfterEach
    void close() throws Exception {
        producer.close();
        admin.close();
        observer.close();
        sandbox.close();
    }

    @ParameterizedTest
    @EnumSource
    void recordsDeletedUnreadStopItUnlessTheGapIsAccepted(Stage stage) throws Exception {
        sandbox.createTopics(PARTITIONS);
        send(stage, 0, 10);
        assertThat(run(stage).status()).isZero();
        send(stage, 0, 25);
        send(stage, 1, 7);
        admin.deleteRecords(Map.of(
                        input(stage, 0), RecordsToDelete.beforeOffset(30),
                        input(stage, 1), RecordsToDelete.beforeOffset(7)))
                .all()
                .get();
        String[] gap = {
            "offsets 10 to 29 of " + input(stage, 0) + " were deleted unread",
            "offsets 0 to 6 of " + input(stage, 1) + " were deleted unread"
        };

        Outcome stopped = run(stage);
        assertThat(stopped.status()).isOne();
        assertThat(stopped.error()).contains(gap).contains("a gap of up to 27 records", ACCEPT);
        assertThat(counted(stage)).isEqualTo(2 * 10);

        // It ends only when the emptied partition's offset has been committed too.
        Outcome accepted = run(stage, ACCEPT);
        assertThat(accepted.status()).isZero();
        assertThat(accepted.log()).contains(gap);
        assertThat(counted(stage)).isEqualTo(2 * 15);
    }

    @ParameterizedTest
    @EnumSource
    void lostOffsetsStopItUnlessTheGapIsAccepted(Stage stage) throws Exception {
        sandbox.createTopics(PARTITIONS);
        send(stage, 0, 30);
        send(stage, 1, 10);
        assertThat(run(stage).status()).isZero();
        if (stage == Stage.MERGER) {
            admin.removeMembersFromConsumerGroup(group(stage), new RemoveMembersFromConsumerGroupOptions())
                    .all()
                    .get();
        }
        admin.deleteConsumerGroups(List.of(group(stage))).all().get();
        String gap = "Up to 40 records of " + input(stage, 0).topic() + " would be counted twice";

        Outcome stopped = run(stage);
        assertThat(stopped.status()).isOne();
        assertThat(stopped.error()).contains("expired or been deleted", gap, ACCEPT);
        assertThat(counted(stage)).isEqualTo(2 * 40);

        assertThat(run(stage, ACCEPT).log()).contains(gap);
        assertThat(counted(stage)).isEqualTo(2 * 80);
    }

    @Test
    void anOffsetPastTheEndStopsIt() throws Exception {
        sandbox.createTopics(PARTITIONS);
        send(Stage.WORKER, 0, 3);
        admin.alterConsumerGroupOffsets(topics.workerGroup(), Map.of(input(Stage.WORKER, 0), new OffsetAndMetadata(50)))
                .all()
                .get();

        assertThat(run(Stage.WORKER).error()).contains("was read up to offset 50", "It ends at 3", ACCEPT);
    }

    @Test
    void aPartitionerIsIgnoredByName() throws Exception {
        config = "partitioner.class=org.apache.kafka.clients.producer.RoundRobinPartitioner";
        sandbox.createTopics(PARTITIONS);
        for (int key = 0; key < 20; key++) {
            producer.send(new ProducerRecord<>(topics.samples(), SampleRecords.single("key " + key, 0, 1)))
                    .get();
        }

        assertThat(run(Stage.WORKER).log()).contains("partitioner.class in --config is ignored");
        assertThat(observer.read(topics.partials()))
                .hasSize(20)
                .allMatch(
                        partial -> partial.partition() == Utils.toPositive(Utils.murmur2(partial.key())) % PARTITIONS);
    }

    @ParameterizedTest
    @ValueSource(strings = {"request.timeout.ms=30000", "default.api.timeout.ms=15000"})
    void startsWithEitherTimeoutAloneAndWarnsOfOneReplica(String setting) throws Exception {
        config = setting;
        sandbox.createTopics(PARTITIONS);
        send(Stage.WORKER, 0, 1);

        Outcome outcome = run(Stage.WORKER);

        assertThat(outcome.status()).as(outcome.error()).isZero();
        assertThat(outcome.log())
                .contains("one replica", topics.samples(), topics.partials(), topics.totals(), topics.deadLetters());
    }

    @ParameterizedTest
    @EnumSource
    void aCompactedInputIsRefused(Stage stage) throws Exception {
        String topic = input(stage, 0).topic();
        admin.createTopics(List.of(new NewTopic(topic, Optional.of(1), Optional.empty())
                        .configs(Map.of("cleanup.policy", "compact"))))
                .all()
                .get();

        assertThatThrownBy(() -> sandbox.createTopics(1)).hasMessageContaining(topic + " has cleanup.policy=compact");
    }

    /** The figure is the one that the docs give. */
    @Test
    void theLargestPackedRecordIsCountedAndALargerOneRefused() throws Exception {
        int largest = 1_048_489;
        int samples = 58_248;
        String key = "k".repeat(largest - 8 - 18 * samples - 2);
        sandbox.createTopics(PARTITIONS);
        assertThat(packed(key, samples)).hasSize(largest);

        producer.send(new ProducerRecord<>(topics.samples(), packed(key, samples)))
                .get();
        assertThatThrownBy(() -> producer.send(new ProducerRecord<>(topics.samples(), packed(key + "k", samples)))
                        .get())
                .hasCauseInstanceOf(RecordTooLargeException.class);

        run(Stage.WORKER);
        assertThat(counted(Stage.WORKER)).isEqualTo(samples);
    }

    /** Runs a command until it fails, or its group has committed exactly all of its input. */
    private Outcome run(Stage stage, String... flags) throws Exception {
        Path file = Files.writeString(sandbox.directory().resolve("config"), NO_WAITING + config);
        List<String> arguments = new ArrayList<>(
                stage == Stage.WORKER
                        ? List.of("worker", "--checkpoint=20")
                        : List.of("merge", "--state=" + sandbox.directory().resolve("state")));
        arguments.addAll(List.of(
                "--id=a",
                "--bootstrap=" + sandbox.cluster().bootstrap(),
                "--prefix=" + topics.prefix(),
                "--config=" + file));
        arguments.addAll(List.of(flags));

        StringWriter error = new StringWriter();
        ByteArrayOutputStream log = new ByteArrayOutputStream();
        StreamHandler handler = new StreamHandler(log, new SimpleFormatter());
        Logger logger = Logger.getLogger(Main.class.getPackageName());
        logger.addHandler(handler);
        logger.setUseParentHandlers(false);
        AtomicBoolean stopped = new AtomicBoolean();
        CompletableFuture<Integer> status = CompletableFuture.supplyAsync(() -> Main.commandLine(stopped::get)
                .setErr(new PrintWriter(error, true))
                .execute(arguments.toArray(String[]::new)));
        try {
            sandbox.await(stage + " to catch up", () -> status.isDone() || hasCaughtUp(stage));
        } finally {
            stopped.set(true);
            status.join();
            logger.removeHandler(handler);
            logger.setUseParentHandlers(true);
            handler.close();
        }
        return new Outcome(status.get(), error.toString(), log.toString(Charset.defaultCharset()));
    }

    private boolean hasCaughtUp(Stage stage) throws Exception {
        Map<TopicPartition, Long> committed = observer.committed(group(stage));
        return observer.ends(input(stage, 0).topic()).entrySet().stream()
                .allMatch(end -> end.getValue().equals(committed.getOrDefault(end.getKey(), 0L)));
    }

    private void send(Stage stage, int partition, int records) throws Exception {
        String topic = input(stage, partition).topic();
        byte[] series = new Series("key " + partition, Instant.EPOCH, Traffic.WINDOW).toBytes();
        byte[] value = stage == Stage.WORKER ? packed("a", 2) : Fixtures.bytes("histogram");
        for (int i = 0; i < records; i++) {
            producer.send(new ProducerRecord<>(topic, partition, series, value)).get();
        }
    }

    private long counted(Stage stage) throws Exception {
        return stage == Stage.WORKER
                ? observer.read(topics.partials()).stream()
                        .mapToLong(
                                partial -> Histogram.fromBytes(partial.value()).total())
                        .sum()
                : Verdict.merge(observer.read(topics.totals())).values().stream()
                        .mapToLong(Histogram::total)
                        .sum();
    }

    private TopicPartition input(Stage stage, int partition) {
        return new TopicPartition(stage == Stage.WORKER ? topics.samples() : topics.partials(), partition);
    }

    private String group(Stage stage) {
        return stage == Stage.WORKER ? topics.workerGroup() : topics.mergerGroup();
    }

    private static byte[] packed(String key, int samples) {
        String[] keys = new String[samples];
        Arrays.fill(keys, key);
        return SampleRecords.packed(Samples.of(keys, new long[samples], new double[samples]));
    }
}
