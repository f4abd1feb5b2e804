package io.gpuflux.export;

import static java.util.Map.entry;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.gpuflux.histogram.Bins;
import io.gpuflux.histogram.Counted;
import io.gpuflux.histogram.Histogram;
import io.gpuflux.histogram.KeyedHistograms;
import io.gpuflux.testing.Logged;
import io.prometheus.metrics.expositionformats.OpenMetricsTextFormatWriter;
import io.prometheus.metrics.expositionformats.PrometheusProtobufWriter;
import io.prometheus.metrics.expositionformats.PrometheusTextFormatWriter;
import io.prometheus.metrics.model.registry.PrometheusRegistry;
import io.prometheus.metrics.model.snapshots.Labels;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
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

    @Test
    void badNamesAreRefusedAtStartUp() {
        for (String name : List.of("", " ")) {
            assertThatIllegalArgumentException().isThrownBy(() -> PrometheusHistogram.of(name, BOUNDS, () -> null));
        }
        for (String name : List.of("le", "__route", "")) {
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> keyed((String route) -> Labels.of(name, route.trim())))
                    .withMessageContainingAll("label name", name);
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> keyed((Integer status) -> Labels.of(name, status.toString())));
        }
        assertThatIllegalArgumentException().isThrownBy(() -> keyed((Long id) -> Labels.of("a", "1", "a", "2")));

        registry.register(PrometheusHistogram.of("latency", BOUNDS, () -> null));
        assertThatIllegalArgumentException()
                .isThrownBy(() -> registry.register(PrometheusHistogram.of("latency", BOUNDS, () -> null)));
    }

    @Test
    void aFunctionThatSuitsOnlyRealKeysIsAccepted() {
        KeyedHistograms<String> totals = Counted.keyed(BOUNDS, 1, entry("zone:eu", 1.0));
        registry.register(PrometheusHistogram.keyed("latency", BOUNDS, () -> totals, key -> Labels.of(key.split(":"))));

        assertThat(text()).contains("latency_count{zone=\"eu\"} 1");
    }

    @Test
    void failuresCostOnlyTheirSeriesOrMetricAndOneLineEach() {
        KeyedHistograms<String> totals = Counted.keyed(
                BOUNDS,
                5,
                entry("throws", 1.0),
                entry("null", 1.0),
                entry("no value", 1.0),
                entry("le", 1.0),
                entry("good", 1.0));
        registry.register(PrometheusHistogram.keyed("latency", BOUNDS, () -> totals, key -> switch (key) {
            case "null" -> null;
            case "no value" -> Labels.of("route", null);
            case "le" -> Labels.of("le", "1");
            case "good" -> Labels.of("route", key);
            default -> throw new IllegalArgumentException("unknown: " + key);
        }));
        registry.register(PrometheusHistogram.of("broken", BOUNDS, () -> {
            throw new IllegalStateException("not ready");
        }));

        List<String> lines = Logged.warnings(PrometheusHistogram.class, () -> {
            assertThat(text().lines().filter(line -> line.contains("_count")))
                    .containsExactly("latency_count{route=\"good\"} 1");
            assertThat(protobuf()).contains("good");
        });

        assertThat(lines)
                .satisfiesExactlyInAnyOrder(
                        line -> assertThat(line).contains("latency", "unknown: throws"),
                        line -> assertThat(line).contains("broken", "not ready"));
    }

    @Test
    void aSeriesHasACreatedTimeThatMovesWhenItsCountFalls() {
        AtomicReference<Histogram> totals = new AtomicReference<>(Counted.of(BOUNDS, 1));
        long before = System.currentTimeMillis();
        PrometheusHistogram metric = PrometheusHistogram.of("latency", BOUNDS, totals::get);
        long created = created(metric);
        assertThat(created).isBetween(before, System.currentTimeMillis());

        totals.set(Counted.of(BOUNDS, 1, 2));
        assertThat(created(metric)).isEqualTo(created);
        totals.set(Counted.of(BOUNDS, 1));
        assertThat(created(metric)).isGreaterThan(created);
    }

    private static long created(PrometheusHistogram metric) {
        return metric.collect().getDataPoints().get(0).getCreatedTimestampMillis();
    }

    private static <K> PrometheusHistogram keyed(Function<K, Labels> labels) {
        return PrometheusHistogram.<K>keyed("latency", BOUNDS, () -> null, labels);
    }

    private String text() {
        return PrometheusTextFormatWriter.create().toDebugString(registry.scrape());
    }

    private String protobuf() {
        return new PrometheusProtobufWriter()
                .toDebugString(registry.scrape())
                .replaceAll("\\s+", " ")
                .replaceAll("created_timestamp \\{.*?} ", "");
    }
}
