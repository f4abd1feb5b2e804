package io.gpuflux.export;

import static java.util.Map.entry;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.gpuflux.histogram.Bins;
import io.gpuflux.histogram.Counted;
import io.gpuflux.histogram.Histogram;
import io.gpuflux.histogram.KeyedHistograms;
import io.prometheus.metrics.expositionformats.OpenMetricsTextFormatWriter;
import io.prometheus.metrics.expositionformats.PrometheusProtobufWriter;
import io.prometheus.metrics.expositionformats.PrometheusTextFormatWriter;
import io.prometheus.metrics.model.registry.PrometheusRegistry;
import io.prometheus.metrics.model.snapshots.Labels;
import org.junit.jupiter.api.Test;

class PrometheusHistogramTest {
    private static final Bins BOUNDS = Bins.upperBounds(1, 5);

    private final PrometheusRegistry registry = new PrometheusRegistry();

    @Test
    void upperBoundsReadBackAsAClassicHistogram() {
        Histogram histogram = Counted.of(BOUNDS, 0.5, 1, 5, 7, Double.POSITIVE_INFINITY, Double.NaN);
        registry.register(
                PrometheusHistogram.of("latency", BOUNDS, () -> histogram).help("Time to answer"));

        assertThat(text()).isEqualTo("""
                # HELP latency Time to answer
                # TYPE latency histogram
                latency_bucket{le="1.0"} 2
                latency_bucket{le="5.0"} 3
                latency_bucket{le="+Inf"} 5
                latency_count 5
                latency_sum 13.5
                """);
        assertThat(OpenMetricsTextFormatWriter.create().toDebugString(registry.scrape()))
                .contains("latency_bucket{le=\"5.0\"} 3", "latency_sum 13.5");
    }

    @Test
    void exponentialBinsReadBackAsANativeHistogramWithIndexesOneHigher() {
        Bins bins = Bins.exponential(0).zeroThreshold(0.125);
        Histogram histogram = Counted.of(bins, 1, 2, 2, 64, -0.5, 0.125, Double.NaN, Double.NEGATIVE_INFINITY);
        registry.register(PrometheusHistogram.of("latency", bins, () -> histogram));

        assertThat(protobuf())
                .contains(
                        "sample_count: 6 sample_sum: 68.625 schema: 0 zero_threshold: 0.125 zero_count: 1",
                        "negative_span { offset: -1 length: 1 } negative_delta: 1",
                        "positive_span { offset: 0 length: 2 } positive_span { offset: 4 length: 1 }"
                                + " positive_delta: 1 positive_delta: 1 positive_delta: -1");
    }

    @Test
    void aFinerScaleIsExportedAsScaleEight() {
        double[] samples = {1, 1.0001, 1.002, 1.003, -7, 1e-9};
        PrometheusHistogram fine = PrometheusHistogram.of(
                "latency", Bins.exponential(10), () -> Counted.of(Bins.exponential(10), samples));
        registry.register(fine);
        String scaledDown = protobuf();
        registry.unregister(fine);
        registry.register(
                PrometheusHistogram.of("latency", Bins.exponential(8), () -> Counted.of(Bins.exponential(8), samples)));

        assertThat(scaledDown).contains("schema: 8").isEqualTo(protobuf());
    }

    @Test
    void keysBecomeLabelsAndTheRestIsMarked() {
        KeyedHistograms<String> totals = Counted.keyed(BOUNDS, 2, entry("/a", 1.0), entry("/b", 2.0), entry("/c", 8.0));
        registry.register(PrometheusHistogram.keyed("latency", BOUNDS, () -> totals, key -> Labels.of("route", key)));

        assertThat(text().lines().filter(line -> line.startsWith("latency_sum")))
                .containsExactlyInAnyOrder(
                        "latency_sum{route=\"/a\"} 1.0",
                        "latency_sum{route=\"/b\"} 2.0",
                        "latency_sum{otel_metric_overflow=\"true\"} 8.0");
    }

    @Test
    void beforeTheFirstSamplesASingleSeriesIsZeroAndKeyedOnesAreAbsent() {
        registry.register(PrometheusHistogram.of("single", Bins.exponential(), () -> null));
        registry.register(PrometheusHistogram.<String>keyed("keyed", BOUNDS, () -> null, key -> Labels.of("k", key)));

        assertThat(text()).contains("single_count 0").doesNotContain("keyed");
    }

    @Test
    void aSeriesPushedBelowTheCoarsestSchemaDoesNotFailTheScrape() {
        Bins bins = Bins.exponential().maxBuckets(4);
        KeyedHistograms<String> totals =
                Counted.keyed(bins, 2, entry("wild", 1e-200), entry("wild", 1e200), entry("tame", 2.0));
        registry.register(PrometheusHistogram.keyed("latency", bins, () -> totals, key -> Labels.of("route", key)));

        assertThat(protobuf()).contains("tame").doesNotContain("wild");
    }

    @Test
    void binsThatPrometheusCannotHoldAreRefused() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> PrometheusHistogram.of("latency", Bins.even(0, 1, 4), () -> null))
                .withMessageContaining("half-open bins even(0.0, 1.0, 4)");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> PrometheusHistogram.of("latency", Bins.exponential(-5), () -> null))
                .withMessageContainingAll("at least -4", "exponential(-5)");
    }

    private String text() {
        return PrometheusTextFormatWriter.create().toDebugString(registry.scrape());
    }

    private String protobuf() {
        return new PrometheusProtobufWriter().toDebugString(registry.scrape()).replaceAll("\\s+", " ");
    }
}
