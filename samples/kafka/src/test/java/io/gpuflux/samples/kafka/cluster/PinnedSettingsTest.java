package io.gpuflux.samples.kafka.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuflux.samples.kafka.merge.Merger;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.streams.StreamsConfig;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PinnedSettingsTest {
    private static final List<String> PREFIXES =
            List.of("", "consumer.", "main.consumer.", "restore.consumer.", "global.consumer.", "producer.", "admin.");

    @ParameterizedTest
    @CsvSource({
        "partitioner.class, org.apache.kafka.clients.producer.RoundRobinPartitioner",
        "partitioner.ignore.keys, true",
        "isolation.level, read_uncommitted",
        "processing.guarantee, at_least_once",
        "auto.offset.reset, latest",
        "enable.auto.commit, true",
        "acks, 0",
        "group.id, other",
        "interceptor.classes, com.example.Rewriter",
        "default.timestamp.extractor, org.apache.kafka.streams.processor.LogAndSkipOnInvalidTimestamp"
    })
    void aPinnedSettingReachesNoClientUnderAnyPrefix(String name, String value) {
        for (String prefix : PREFIXES) {
            assertIgnored(prefix + name, value);
        }
    }

    /** The names come from Kafka, so that a handler that a later version adds fails this test. */
    @Test
    void noExceptionHandlerCanBeReplaced() {
        assertThat(StreamsConfig.configDef().names())
                .filteredOn(name -> name.endsWith("exception.handler"))
                .hasSizeGreaterThanOrEqualTo(3)
                .allSatisfy(name -> assertIgnored(name, "com.example.LogAndContinue"));
    }

    @Test
    void harmlessSettingsNeedNoWarningAndWinOverTheDefaults() {
        Map<String, String> settings =
                Map.of("acks", "all", "consumer.isolation.level", "read_committed ", "session.timeout.ms", "45000");

        assertThat(PinnedSettings.warnings(settings)).isEmpty();
        assertThat(new StreamsConfig(merger(settings)).getMainConsumerConfigs("group", "client", 0))
                .containsEntry("session.timeout.ms", "45000");
    }

    @Test
    void theMergerRestoresOnlyCommittedState() {
        StreamsConfig config =
                new StreamsConfig(merger(Map.of("restore.consumer.isolation.level", "read_uncommitted")));

        assertThat(config.getRestoreConsumerConfigs("client")).containsEntry("isolation.level", "read_committed");
    }

    private static void assertIgnored(String name, String value) {
        Map<String, String> settings = Map.of(name, value);

        assertThat(merger(settings)).isEqualTo(merger(Map.of()));
        assertThat(PinnedSettings.warnings(settings)).singleElement().asString().startsWith(name + " in --config");
    }

    private static Map<String, Object> merger(Map<String, String> settings) {
        return Merger.properties(
                new Cluster("127.0.0.1:0", settings, new Topics("test")), Optional.empty(), Optional.empty());
    }
}
