package io.gpuflux.samples.kafka.merge;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gpuflux.histogram.Histogram;
import io.gpuflux.samples.kafka.cluster.Cluster;
import io.gpuflux.samples.kafka.cluster.Topics;
import io.gpuflux.samples.kafka.wire.Fixtures;
import io.gpuflux.samples.kafka.wire.Instalment;
import io.gpuflux.samples.kafka.wire.MergeState;
import io.gpuflux.samples.kafka.wire.Series;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.TestInputTopic;
import org.apache.kafka.streams.TopologyTestDriver;
import org.apache.kafka.streams.state.KeyValueStore;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MergerTest {
    private static final Topics TOPICS = new Topics("test");
    private static final Duration RETENTION = Duration.ofHours(1);
    private static final Histogram TWO_SAMPLES = Fixtures.histogram();

    private TopologyTestDriver driver;
    private TestInputTopic<byte[], byte[]> partials;

    @BeforeEach
    void start(@TempDir Path state) {
        Properties properties = new Properties();
        properties.put(StreamsConfig.STATE_DIR_CONFIG, state.toString());
        driver = new TopologyTestDriver(Merger.topology(TOPICS, RETENTION), properties);
        partials = driver.createInputTopic(TOPICS.partials(), new ByteArraySerializer(), new ByteArraySerializer());
    }

    @AfterEach
    void close() {
        driver.close();
    }

    @Test
    void aPartitionThatIsYearsBehindIsNotLate() {
        send(series(0));
        send(series(1_700_000_000));
        driver.advanceWallClockTime(RETENTION.minusSeconds(1));
        send(series(0));
        driver.advanceWallClockTime(RETENTION.minusSeconds(1));
        send(series(0));

        assertThat(totals())
                .isEqualTo(Map.of(new Instalment(series(0), 0), 6L, new Instalment(series(1_700_000_000), 1), 2L));
    }

    @Test
    void aPartialAfterTheStateIsDroppedStartsAnotherInstalment() {
        send(series(0));
        send(series(0));
        driver.advanceWallClockTime(RETENTION);
        send(series(0));

        assertThat(totals()).isEqualTo(Map.of(new Instalment(series(0), 0), 4L, new Instalment(series(0), 2), 2L));
    }

    @Test
    void sweepsReachPastTheEntriesThatStay() {
        KeyValueStore<Bytes, byte[]> store = driver.getKeyValueStore(Merging.STORE);
        byte[] fresh = new MergeState(0, Long.MAX_VALUE, TWO_SAMPLES).toBytes();
        for (int i = 0; i < Merging.ENTRIES_IN_A_SWEEP; i++) {
            store.put(Bytes.wrap(series(i).toBytes()), fresh);
        }
        send(series(1_000_000));
        Bytes last = Bytes.wrap(series(1_000_000).toBytes());

        driver.advanceWallClockTime(RETENTION);
        assertThat(store.get(last)).isNotNull();
        driver.advanceWallClockTime(Merging.SWEEP_INTERVAL);
        assertThat(store.get(last)).isNull();
    }

    @Test
    void aPartialOfALaterVersionIsNotSkipped() {
        assertThatThrownBy(() -> partials.pipeInput(new byte[] {2}, TWO_SAMPLES.toBytes()))
                .rootCause()
                .hasMessageContaining("version 2");
    }

    @Test
    void noSettingMakesItSkipPartials() {
        Map<String, String> settings = Map.of(
                "auto.offset.reset", "latest",
                "consumer.auto.offset.reset", "latest",
                "main.consumer.auto.offset.reset", "latest",
                "isolation.level", "read_uncommitted");
        Map<String, Object> properties =
                Merger.properties(new Cluster("127.0.0.1:0", settings, TOPICS), Optional.empty(), Optional.empty());

        assertThat(new StreamsConfig(properties).getMainConsumerConfigs("group", "client", 0))
                .containsEntry("auto.offset.reset", "earliest")
                .containsEntry("isolation.level", "read_committed");
    }

    private void send(Series series) {
        partials.pipeInput(series.toBytes(), TWO_SAMPLES.toBytes());
    }

    private Map<Instalment, Long> totals() {
        Map<Instalment, Long> totals = new HashMap<>();
        driver.createOutputTopic(TOPICS.totals(), new ByteArrayDeserializer(), new ByteArrayDeserializer())
                .readKeyValuesToList()
                .forEach(total -> totals.put(
                        Instalment.fromBytes(total.key),
                        Histogram.fromBytes(total.value).total()));
        return totals;
    }

    private static Series series(long second) {
        return new Series("a", Instant.ofEpochSecond(second), Duration.ofSeconds(1));
    }
}
