package io.gpuflux.samples.kafka.wire;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.gpuflux.histogram.Bucket;
import io.gpuflux.histogram.Samples;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;

class FormatsTest {
    private static final long TIME = 1_700_000_000_250L;
    private static final Series SERIES = new Series("api", Instant.ofEpochMilli(TIME), Duration.ofMillis(250));

    @Test
    void single() {
        assertThat(SampleRecords.single("api", TIME, 1500)).isEqualTo(Fixtures.bytes("single"));
        assertThat(rows(Fixtures.bytes("single"))).containsExactly("api " + TIME + " 1500.0");
    }

    @Test
    void packed() {
        Samples<String> samples = Samples.of(
                new String[] {"api", "é", "api"}, new long[] {TIME, -1, 0}, new double[] {1500, Double.NaN, -2});

        assertThat(SampleRecords.packed(samples)).isEqualTo(Fixtures.bytes("packed"));
        assertThat(rows(Fixtures.bytes("packed"))).containsExactly("api " + TIME + " 1500.0", "é -1 NaN", "api 0 -2.0");
    }

    @Test
    void partialsAndTotals() {
        assertThat(SERIES.toBytes()).isEqualTo(Fixtures.bytes("series"));
        assertThat(Series.fromBytes(Fixtures.bytes("series"))).isEqualTo(SERIES);
        assertThat(new Instalment(SERIES, 42).toBytes()).isEqualTo(Fixtures.bytes("instalment"));
        assertThat(Instalment.fromBytes(Fixtures.bytes("instalment"))).isEqualTo(new Instalment(SERIES, 42));
        assertThat(Fixtures.histogram().buckets()).extracting(Bucket::index).containsExactly(4, 34);
    }

    @Test
    void state() {
        MergeState state = new MergeState(42, TIME, Fixtures.histogram());

        assertThat(state.toBytes()).isEqualTo(Fixtures.bytes("state"));
        assertThat(MergeState.fromBytes(Fixtures.bytes("state"))).isEqualTo(state);
    }

    @Test
    void deadLetter() {
        ProducerRecord<byte[], byte[]> letter =
                DeadLetters.of("dead", new ConsumerRecord<>("in", 3, 42, new byte[] {7}, new byte[1 << 20]), "why");

        assertThat(Arrays.stream(letter.headers().toArray())
                        .map(header -> header.key() + "=" + new String(header.value(), StandardCharsets.UTF_8))
                        .collect(Collectors.joining(" ")))
                .isEqualTo(Fixtures.text("dead-letter-headers"));
        assertThat(letter.key()).containsExactly(7);
        assertThat(letter.value()).hasSize(256 * 1024);
    }

    @Test
    void theEarliestWindowSurvives() {
        Series earliest = new Series("", Instant.ofEpochMilli(Long.MIN_VALUE).minusMillis(5), Duration.ofSeconds(1));

        assertThat(Series.fromBytes(earliest.toBytes())).isEqualTo(earliest);
    }

    @Test
    void damageIsRefusedOrReadButNeverThrowsAnythingElse() {
        for (byte[] whole : List.of(Fixtures.bytes("single"), Fixtures.bytes("packed"))) {
            for (int i = 0; i < whole.length; i++) {
                assertRefused(Arrays.copyOf(whole, i), "");
                for (int value = 0; value < 256; value++) {
                    byte[] damaged = whole.clone();
                    damaged[i] = (byte) value;
                    assertThat(catchThrowable(() -> SampleRecords.read(damaged)))
                            .matches(thrown -> thrown == null || thrown instanceof IllegalArgumentException);
                }
            }
        }
    }

    @Test
    void refusalsNameTheCause() {
        byte[] single = Fixtures.bytes("single");
        assertRefused(null, "missing");
        assertRefused(new byte[] {2}, "version 2");
        assertRefused(new byte[] {1, 5}, "kind 5");
        assertRefused(Arrays.copyOf(single, single.length + 2), "2 bytes too many");
        assertRefused(new byte[] {1, 0, 0, 1, -1}, "not UTF-8");
        assertRefused(new byte[] {1, 0, 4, 1}, "limit is 1024");
        assertRefused(new byte[] {1, 1, 0, 0, 127, -1, -1, -1}, "claims 2147483647 samples");
        assertRefused(SampleRecords.single(DeadLetters.KEY, 0, 0), "reserved");
    }

    private static void assertRefused(byte[] message, String reason) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> SampleRecords.read(message))
                .withMessageContaining(reason);
    }

    private static List<String> rows(byte[] message) {
        Samples<String> samples = SampleRecords.read(message);
        return IntStream.range(0, samples.size())
                .mapToObj(i -> samples.key(i) + " " + samples.epochMillis(i) + " " + samples.value(i))
                .toList();
    }
}
