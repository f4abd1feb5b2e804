package io.gpuflux.export;

import static java.util.Map.entry;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.tuple;

import io.gpuflux.histogram.Bins;
import io.gpuflux.histogram.Counted;
import io.gpuflux.histogram.Histogram;
import io.gpuflux.histogram.KeyedHistograms;
import io.gpuflux.scheduler.internal.expr.Element;
import io.gpuflux.testing.Logged;
import io.opentelemetry.api.common.AttributeKey;
import io.opentelemetry.api.common.Attributes;
import io.opentelemetry.api.metrics.DoubleHistogram;
import io.opentelemetry.sdk.metrics.Aggregation;
import io.opentelemetry.sdk.metrics.SdkMeterProvider;
import io.opentelemetry.sdk.metrics.data.AggregationTemporality;
import io.opentelemetry.sdk.metrics.data.ExponentialHistogramPointData;
import io.opentelemetry.sdk.metrics.data.HistogramPointData;
import io.opentelemetry.sdk.metrics.data.MetricData;
import io.opentelemetry.sdk.metrics.data.MetricDataType;
import io.opentelemetry.sdk.metrics.data.PointData;
import io.opentelemetry.sdk.resources.Resource;
import io.opentelemetry.sdk.testing.exporter.InMemoryMetricReader;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class OpenTelemetryHistogramTest {
    private static final Bins BOUNDS = Bins.upperBounds(1, 5);

    private final InMemoryMetricReader reader = InMemoryMetricReader.builder()
            .setDefaultAggregationSelector(type -> Aggregation.base2ExponentialBucketHistogram(160, 8))
            .build();
    private SdkMeterProvider provider = SdkMeterProvider.builder().build();

    @AfterEach
    void close() {
        provider.close();
    }

    @Test
    void upperBoundsReadBackAsExplicitBuckets() {
        Histogram histogram = Counted.of(BOUNDS, -2, 1, 5, 7, Double.POSITIVE_INFINITY, Double.NaN);
        register(OpenTelemetryHistogram.of("latency", BOUNDS, () -> histogram)
                .description("Time to answer")
                .unit("ms"));

        MetricData metric = collect("latency");

        assertThat(List.of(metric.getType(), metric.getDescription(), metric.getUnit()))
                .containsExactly(MetricDataType.HISTOGRAM, "Time to answer", "ms");
        assertThat(metric.getHistogramData().getAggregationTemporality()).isEqualTo(AggregationTemporality.CUMULATIVE);
        HistogramPointData point = explicitPoint();
        assertThat(point.getBoundaries()).containsExactly(1.0, 5.0);
        assertThat(point.getCounts()).containsExactly(2L, 1L, 2L);
        assertThat(point.getCount()).isEqualTo(5);
        assertThat(List.of(point.getSum(), point.getMin(), point.getMax())).containsExactly(11.0, -2.0, 7.0);
        assertThat(explicitPoint().getStartEpochNanos()).isEqualTo(point.getStartEpochNanos());
    }

    @Test
    void anExponentialPointEqualsTheOneThatTheSdkRecords() {
        Random random = new Random(6);
        double[] samples = random.doubles(2000)
                .map(x -> x < 0.01 ? 0 : Math.exp(3 + 1.2 * random.nextGaussian()))
                .toArray();
        Histogram histogram = Counted.of(Bins.exponential(), samples);
        register(OpenTelemetryHistogram.of("ours", Bins.exponential(), () -> histogram));
        DoubleHistogram theirs = provider.get("test").histogramBuilder("theirs").build();
        Arrays.stream(samples).forEach(theirs::record);

        assertThat(contents(exponentialPoint("ours"))).isEqualTo(contents(exponentialPoint("theirs")));
    }

    @Test
    void anExponentialPointHasNegativesButNothingNonFinite() {
        Bins bins = Bins.exponential(0);
        AtomicReference<Histogram> totals = new AtomicReference<>(Counted.of(bins, Double.NaN, 1 / 0.0, -1 / 0.0));
        register(OpenTelemetryHistogram.of("latency", bins, totals::get));
        assertThat(exponentialPoint("latency").hasMin()).isFalse();

        totals.set(totals.get().merge(Counted.of(bins, -0.5, -4, -4)));

        ExponentialHistogramPointData point = exponentialPoint("latency");
        assertThat(point.getCount()).isEqualTo(3);
        assertThat(point.getNegativeBuckets().getOffset()).isEqualTo(-2);
        assertThat(point.getNegativeBuckets().getBucketCounts()).containsExactly(1L, 0L, 0L, 2L);
        assertThat(point.getPositiveBuckets().getBucketCounts()).isEmpty();
    }

    @Test
    void keysBecomeAttributesAndTheRestIsMarked() {
        AttributeKey<String> route = AttributeKey.stringKey("route");
        KeyedHistograms<String> totals =
                Counted.keyed(BOUNDS, 3, entry("/a", 1.0), entry("/b", 2.0), entry("/a ", 4.0), entry("/c", 8.0));
        register(
                OpenTelemetryHistogram.keyed("latency", BOUNDS, () -> totals, key -> Attributes.of(route, key.trim())));

        assertThat(collect("latency").getHistogramData().getPoints())
                .extracting(HistogramPointData::getAttributes, HistogramPointData::getSum)
                .containsExactly(
                        tuple(Attributes.of(route, "/a"), 5.0),
                        tuple(Attributes.of(route, "/b"), 2.0),
                        tuple(Attributes.of(AttributeKey.booleanKey("otel.metric.overflow"), true), 8.0));
    }

    @Test
    void deltasFollowOneAnother() {
        AtomicReference<Histogram> pending = new AtomicReference<>(Counted.of(BOUNDS, 1));
        register(OpenTelemetryHistogram.of("latency", BOUNDS, () -> pending.getAndSet(null))
                .delta());

        HistogramPointData first = explicitPoint();
        pending.set(Counted.of(BOUNDS, 2));
        MetricData second = collect("latency");

        assertThat(first.getSum()).isEqualTo(1);
        assertThat(second.getHistogramData().getAggregationTemporality()).isEqualTo(AggregationTemporality.DELTA);
        assertThat(second.getHistogramData().getPoints())
                .extracting(HistogramPointData::getStartEpochNanos, HistogramPointData::getSum)
                .containsExactly(tuple(first.getEpochNanos(), 2.0));
        assertThat(reader.collectAllMetrics()).isEmpty();
    }

    @Test
    void halfOpenBinsAreRefusedWhetherStatedOrSupplied() {
        Bins halfOpen = Bins.edges(1, 5);
        assertThatIllegalArgumentException()
                .isThrownBy(() -> OpenTelemetryHistogram.of("latency", halfOpen, () -> null))
                .withMessageContaining("half-open bins edges(1.0, 5.0)");
        for (Bins stated : List.of(BOUNDS, Bins.exponential())) {
            assertThatIllegalStateException()
                    .isThrownBy(() -> OpenTelemetryHistogram.of("latency", stated, () -> Counted.of(halfOpen, 2))
                            .produce(Resource.empty()))
                    .withMessageContaining("edges(1.0, 5.0)");
        }
    }

    @Test
    void aNameThatTheSpecificationForbidsIsRefused() {
        for (String name : List.of("", " ", "request time", "9lives", "a".repeat(256))) {
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> OpenTelemetryHistogram.of(name, BOUNDS, () -> null))
                    .withMessageContaining('"' + name + '"');
        }
        register(OpenTelemetryHistogram.of("http.server/time-of_1", BOUNDS, () -> Counted.of(BOUNDS, 1)));
        assertThat(reader.collectAllMetrics()).hasSize(1);
    }

    @Test
    void aFailingSupplierCostsOnlyItsMetricAndOneLine() {
        AtomicBoolean failing = new AtomicBoolean();
        register(OpenTelemetryHistogram.of("latency", BOUNDS, () -> {
            if (failing.get()) {
                throw new NoClassDefFoundError("two\nlines");
            }
            return Counted.of(BOUNDS, 1);
        }));
        provider.get("test").counterBuilder("theirs").build().add(1);
        long start = explicitPoint().getStartEpochNanos();
        failing.set(true);

        List<String> lines = Logged.warnings(OpenTelemetryHistogram.class, () -> {
            reader.collectAllMetrics();
            assertThat(reader.collectAllMetrics()).map(MetricData::getName).containsExactly("theirs");
        });

        assertThat(lines).singleElement().asString().contains("latency", "supplier", "two lines");
        failing.set(false);
        assertThat(explicitPoint().getStartEpochNanos()).isEqualTo(start);
    }

    @Test
    void aSeriesWhoseAttributesFailIsLeftOutWholeAndThenGoesOn() {
        AttributeKey<String> route = AttributeKey.stringKey("route");
        AtomicBoolean failing = new AtomicBoolean();
        KeyedHistograms<String> totals =
                Counted.keyed(BOUNDS, 3, entry("/b", 1.0), entry("/a", 2.0), entry("/b ", 4.0));
        register(OpenTelemetryHistogram.keyed(
                "latency",
                BOUNDS,
                () -> totals,
                key -> failing.get() && key.equals("/b ") ? null : Attributes.of(route, key.trim())));
        HistogramPointData before = explicitPoint();
        failing.set(true);

        List<String> lines = Logged.warnings(OpenTelemetryHistogram.class, () -> {
            reader.collectAllMetrics();
            assertThat(collect("latency").getHistogramData().getPoints())
                    .map(HistogramPointData::getSum)
                    .containsExactly(2.0);
        });

        assertThat(lines).singleElement().asString().contains("latency", "labels", "returned null");
        failing.set(false);
        assertThat(explicitPoint().getSum()).isEqualTo(5);
        assertThat(explicitPoint().getStartEpochNanos()).isEqualTo(before.getStartEpochNanos());
    }

    @Test
    void aSeriesStartsAgainWhenAnyCountFalls() {
        for (Bins bins : List.of(BOUNDS, Bins.exponential())) {
            AtomicReference<Histogram> totals = new AtomicReference<>(Counted.of(bins, 1, 2));
            OpenTelemetryHistogram metric = OpenTelemetryHistogram.of("latency", bins, totals::get);
            PointData first = onlyPoint(metric);

            totals.set(Counted.of(bins, 1, 2, 1e9));
            PointData grown = onlyPoint(metric);
            totals.set(Counted.of(bins, 1));
            PointData fallen = onlyPoint(metric);
            PointData unchanged = onlyPoint(metric);
            totals.set(Counted.of(bins, 7, 7, 7));
            PointData caughtUp = onlyPoint(metric);

            assertThat(grown.getStartEpochNanos()).isEqualTo(first.getStartEpochNanos());
            assertThat(fallen.getStartEpochNanos())
                    .isBetween(grown.getEpochNanos() + 1, fallen.getEpochNanos())
                    .isEqualTo(unchanged.getStartEpochNanos());
            assertThat(caughtUp.getStartEpochNanos()).isGreaterThan(unchanged.getEpochNanos());
        }
    }

    @Test
    void aKeyThatComesBackStartsAfterItsAbsence() {
        KeyedHistograms<String> some = Counted.keyed(BOUNDS, 1, entry("/a", 1.0));
        AtomicReference<KeyedHistograms<String>> totals = new AtomicReference<>(some);
        register(OpenTelemetryHistogram.keyed("latency", BOUNDS, totals::get, key -> Attributes.empty()));
        HistogramPointData before = explicitPoint();
        totals.set(KeyedHistograms.empty(BOUNDS));
        assertThat(reader.collectAllMetrics()).isEmpty();
        totals.set(some);

        assertThat(explicitPoint().getStartEpochNanos())
                .isGreaterThanOrEqualTo(before.getEpochNanos())
                .isGreaterThan(before.getStartEpochNanos());
    }

    @Test
    void anExtremeIsReportedOnlyWithinItsBucket() {
        AtomicReference<Histogram> totals = new AtomicReference<>(Counted.of(BOUNDS, 2, 1 / 0.0));
        register(OpenTelemetryHistogram.of("latency", BOUNDS, totals::get));
        assertThat(explicitPoint().getMin()).isEqualTo(2);
        assertThat(explicitPoint().hasMax()).isFalse();

        totals.set(Counted.of(BOUNDS, -1 / 0.0, 2));
        assertThat(explicitPoint().hasMin()).isFalse();
        assertThat(explicitPoint().getMax()).isEqualTo(2);
    }

    @Test
    void exponentialExtremesAgreeWithTheZeroBucketAndWithRoundedLongs() {
        Bins bins = Bins.exponential(0).zeroThreshold(0.5);
        AtomicReference<Histogram> totals = new AtomicReference<>(Counted.of(bins, 0.25, 4));
        register(OpenTelemetryHistogram.of("latency", bins, totals::get));
        assertThat(exponentialPoint("latency")).extracting("min", "max").containsExactly(0.0, 4.0);

        totals.set(Counted.of(bins, -4, -0.25));
        assertThat(exponentialPoint("latency")).extracting("min", "max").containsExactly(-4.0, 0.0);

        totals.set(Counted.of(bins, Element.LONG, new long[] {3, (1L << 53) + 1}));
        assertThat(exponentialPoint("latency").getMin()).isEqualTo(3);
        assertThat(exponentialPoint("latency").hasMax()).isFalse();
    }

    private static PointData onlyPoint(OpenTelemetryHistogram metric) {
        MetricData data = metric.produce(Resource.empty()).iterator().next();
        return data.getData().getPoints().iterator().next();
    }

    private void register(OpenTelemetryHistogram metric) {
        provider = SdkMeterProvider.builder()
                .registerMetricReader(reader)
                .registerMetricProducer(metric)
                .build();
    }

    private MetricData collect(String name) {
        return reader.collectAllMetrics().stream()
                .filter(metric -> metric.getName().equals(name))
                .findAny()
                .orElseThrow();
    }

    private HistogramPointData explicitPoint() {
        return collect("latency").getHistogramData().getPoints().iterator().next();
    }

    private ExponentialHistogramPointData exponentialPoint(String name) {
        return collect(name)
                .getExponentialHistogramData()
                .getPoints()
                .iterator()
                .next();
    }

    private static List<Object> contents(ExponentialHistogramPointData point) {
        return List.of(
                point.getScale(),
                point.getCount(),
                point.getZeroCount(),
                point.getSum(),
                point.getMin(),
                point.getMax(),
                point.getPositiveBuckets().getOffset(),
                point.getPositiveBuckets().getBucketCounts());
    }
}
