package io.gpuflux.samples.kafka.demo;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuflux.GpuOperators;
import io.gpuflux.histogram.Bins;
import io.gpuflux.histogram.Histogram;
import io.gpuflux.samples.kafka.wire.DeadLetters;
import io.gpuflux.samples.kafka.wire.Fixtures;
import io.gpuflux.samples.kafka.wire.Instalment;
import io.gpuflux.samples.kafka.wire.Series;
import io.gpuflux.samples.kafka.worker.Latencies;
import io.gpuflux.scheduler.Backend;
import io.gpuflux.scheduler.GpuScheduler;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import reactor.core.publisher.Flux;

class VerdictTest {
    private static final Series SERIES = new Series("a", Instant.EPOCH, Traffic.WINDOW);

    /** It holds 1.5 and 20. */
    private static final ConsumerRecord<byte[], byte[]> TOTAL = total(SERIES, 0, Fixtures.histogram());

    @Test
    void onlyTheLastValueOfAnInstalmentCounts() {
        assertThat(verdict(List.of(TOTAL, TOTAL), 1.5, 20)).matches(Verdict::isExact);
        assertThat(verdict(List.of(TOTAL, total(SERIES, 9, Fixtures.histogram())), 1.5, 20))
                .matches(verdict -> !verdict.isExact())
                .asString()
                .contains("has a count of 4, not 2");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
                    1.5 3 20           | Exact
                    1.5 3              | a count of 2, not 3
                    1.5 3 NaN          | a number of buckets of 2, not 3
                    1.5 6 20           | a bucket of Bucket[index=20
                    -1.5 -3 -20        | a bucket of Bucket[index=34, lower=-
                    1.500001 3 20      | a minimum of 1.500001, not 1.5
                    1.5 3 20.000001    | a maximum of 20.000001, not 20.0
                    1.5 3.000001 20    | a sum of 24.500001, not 24.5
                    """)
    void anyChangeToTheValuesIsFound(String counted, String finding) {
        Histogram histogram = count(Arrays.stream(counted.split(" "))
                .mapToDouble(Double::parseDouble)
                .toArray());

        Verdict verdict = verdict(List.of(total(SERIES, 0, histogram)), 1.5, 3, 20);

        assertThat(verdict.toString()).contains(finding);
        assertThat(verdict.isExact()).isEqualTo(finding.equals("Exact"));
    }

    @Test
    void countsInTheWrongBucketsAreFound() {
        assertThat(verdict(List.of(total(SERIES, 0, count(1.5, 1.5, 20))), 1.5, 20, 20))
                .asString()
                .containsPattern("WRONG:\n.*count=2], not .*count=1]");
    }

    @Test
    void aTotalUnderTheWrongSeriesIsFound() {
        Series later = new Series("a", Instant.EPOCH.plus(Traffic.WINDOW), Traffic.WINDOW);

        assertThat(verdict(List.of(total(later, 0, Fixtures.histogram())), 1.5, 20))
                .asString()
                .contains("WRONG", later + " has a total, but had no samples", SERIES + " has no total");
    }

    @ParameterizedTest
    @CsvSource({"1, 1, 1, true", "0, 1, 1, false", "1, 0, 1, false", "1, 1, 2, false"})
    void eachUndecodableRecordIsOneDeadLetterAndOneCount(int undecodable, int letters, int counted, boolean exact) {
        double[] nans = new double[counted];
        Arrays.fill(nans, Double.NaN);
        var total = total(new Series(DeadLetters.KEY, Instant.EPOCH, Traffic.WINDOW), 0, count(nans));

        Verdict verdict =
                new Verdict(new Verdict.Input(Map.of(), undecodable), new Verdict.Output(1, List.of(total), letters));

        assertThat(verdict.isExact()).isEqualTo(exact);
    }

    private static Verdict verdict(List<ConsumerRecord<byte[], byte[]>> totals, double... produced) {
        Reference reference = new Reference();
        Arrays.stream(produced).forEach(reference::add);
        return new Verdict(
                new Verdict.Input(Map.of(SERIES, reference), 0), new Verdict.Output(totals.size(), totals, 0));
    }

    private static Histogram count(double... values) {
        try (GpuScheduler scheduler =
                GpuScheduler.builder().backend(Backend.JVM).build()) {
            return Flux.just(values)
                    .transform(GpuOperators.on(scheduler).doubles().histogram(Bins.exponential(Latencies.SCALE)))
                    .blockLast();
        }
    }

    private static ConsumerRecord<byte[], byte[]> total(Series series, long firstOffset, Histogram histogram) {
        return new ConsumerRecord<>("totals", 0, 0, new Instalment(series, firstOffset).toBytes(), histogram.toBytes());
    }
}
