package io.gpuflux.export;

import io.gpuflux.histogram.Bins;
import io.gpuflux.histogram.Bucket;
import io.gpuflux.histogram.Histogram;
import io.gpuflux.histogram.KeyedHistograms;
import io.gpuflux.internal.histogram.Counts;
import io.gpuflux.internal.histogram.ExponentialLayout;
import io.gpuflux.internal.histogram.ExponentialSnapshot;
import io.prometheus.metrics.model.registry.Collector;
import io.prometheus.metrics.model.registry.MetricType;
import io.prometheus.metrics.model.snapshots.ClassicHistogramBuckets;
import io.prometheus.metrics.model.snapshots.HistogramSnapshot;
import io.prometheus.metrics.model.snapshots.HistogramSnapshot.HistogramDataPointSnapshot;
import io.prometheus.metrics.model.snapshots.Labels;
import io.prometheus.metrics.model.snapshots.MetricFamilyDescriptor;
import io.prometheus.metrics.model.snapshots.MetricMetadata;
import io.prometheus.metrics.model.snapshots.NativeHistogramBuckets;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One Prometheus metric, to pass to {@code PrometheusRegistry.register}. It needs the optional dependency
 * {@code io.prometheus:prometheus-metrics-model}, 1.2 or later. With the clients of Spring Boot 3.3 to 4.0, register
 * it from a bean, but do not make it a bean itself: Spring lists a bean's methods, and one names a class that they lack.
 *
 * <p>{@link Bins#upperBounds} become a classic histogram, and {@link Bins#exponential} a native one, whose scales run
 * from -4 to 8. A finer one is scaled down. Coarser bins are refused; a series that a bucket limit has pushed below -4
 * is left out, with a warning in the log, so that the rest of the scrape survives. NaNs are left out, and so are the
 * infinities of exponential histograms. The supplier is called once for each scrape, on the scraping thread; null
 * stands for no samples. If it throws, the scrape goes without this metric, and if a key's labels fail, without that
 * series. Either is logged once. Each series has a created time, which moves on when any of its counts falls.
 */
@SuppressWarnings("exports") // Requiring the optional modules transitively would make every user need them.
public final class PrometheusHistogram implements Collector {
    private static final int MIN_SCHEMA = -4;
    private static final int MAX_SCHEMA = 8;

    /** What OpenTelemetry's overflow attribute becomes in Prometheus, so that one query serves both routes. */
    private static final Labels OVERFLOW = Labels.of("otel_metric_overflow", "true");

    private final MetricMetadata metadata;
    private final Series<Labels> series;
    private final Omissions omissions;
    private final SeriesReader<Labels> reader;

    private PrometheusHistogram(MetricMetadata metadata, Series<Labels> series) {
        if (metadata.getName().isBlank()) {
            throw new IllegalArgumentException("A metric needs a name, but got \"" + metadata.getName() + "\"");
        }
        if (series.bins() instanceof ExponentialLayout layout && layout.scale() < MIN_SCHEMA) {
            throw new IllegalArgumentException(
                    "A native histogram needs a scale of at least " + MIN_SCHEMA + ", but the bins are " + layout);
        }
        this.metadata = metadata;
        this.series = series;
        this.omissions = new Omissions(PrometheusHistogram.class, metadata.getName());
        this.reader = new SeriesReader<>(series, true, System::currentTimeMillis, omissions);
    }

    /**
     * Returns a metric with one series.
     *
     * @param totals gives the histogram of all samples so far
     * @throws IllegalArgumentException if the bins are half-open or too coarse, or Prometheus refuses the name
     */
    public static PrometheusHistogram of(String name, Bins bins, Supplier<? extends @Nullable Histogram> totals) {
        return new PrometheusHistogram(new MetricMetadata(name), Series.single(bins, totals, Labels.EMPTY));
    }

    /**
     * Returns a metric with a series for each key. Keys that get equal labels are merged. {@link KeyedHistograms#other}
     * has the one label {@code otel_metric_overflow="true"}.
     *
     * @param totals gives the histograms of all samples so far
     * @param labels is tried here on a made-up {@code String}, {@code Integer} and {@code Long}, to learn its names. For
     *     keys of other types, a bad name is logged by the first scrape that meets it
     * @throws IllegalArgumentException if the bins are half-open or too coarse, or Prometheus refuses the name of the
     *     metric or of a label
     */
    public static <K> PrometheusHistogram keyed(
            String name,
            Bins bins,
            Supplier<? extends @Nullable KeyedHistograms<K>> totals,
            Function<? super K, Labels> labels) {
        return new PrometheusHistogram(
                new MetricMetadata(name), Series.keyed(bins, totals, PrometheusLabels.<K>checked(labels), OVERFLOW));
    }

    /** Returns a new metric with this help text. */
    public PrometheusHistogram help(String help) {
        return new PrometheusHistogram(
                new MetricMetadata(metadata.getName(), Objects.requireNonNull(help, "help")), series);
    }

    /** Only newer clients call this, and only they have its types, so nothing else here may name them. */
    @Override
    public MetricFamilyDescriptor getMetricFamilyDescriptor() {
        return MetricFamilyDescriptor.of(MetricType.HISTOGRAM, metadata, List.of());
    }

    /** Lets older clients refuse a second metric of this name when it is registered, and not at every scrape. */
    @Override
    @SuppressWarnings("deprecation")
    public String getPrometheusName() {
        return metadata.getPrometheusName();
    }

    /**
     * Collects the metric.
     *
     * @throws IllegalStateException if the supplier gives a histogram whose bins are not of the stated kind
     */
    @Override
    public HistogramSnapshot collect() {
        List<HistogramDataPointSnapshot> points = new ArrayList<>();
        for (SeriesReader.Point<Labels> point : reader.read()) {
            Histogram histogram = point.histogram();
            if (histogram.scale().orElse(0) >= MIN_SCHEMA) {
                points.add(point(point.labels(), histogram, point.start()));
            } else {
                omissions.report(
                        "each series whose scale is below " + MIN_SCHEMA,
                        point.labels() + " is one; raise the bucket limit of " + histogram.bins());
            }
        }
        return new HistogramSnapshot(metadata, points);
    }

    private static HistogramDataPointSnapshot point(Labels labels, Histogram histogram, long createdMillis) {
        HistogramDataPointSnapshot.Builder point = HistogramDataPointSnapshot.builder()
                .labels(labels)
                .sum(histogram.sum())
                .createdTimestampMillis(createdMillis);
        if (histogram instanceof ExponentialSnapshot exponential) {
            int scale = exponential.scale().orElseThrow();
            int schema = Math.min(scale, MAX_SCHEMA);
            return point.nativeSchema(schema)
                    .nativeZeroCount(exponential.zero())
                    .nativeZeroThreshold(exponential.bins().threshold())
                    .nativeBucketsForPositiveValues(
                            buckets(exponential.positive().coarser(scale - schema)))
                    .nativeBucketsForNegativeValues(
                            buckets(exponential.negative().coarser(scale - schema)))
                    .build();
        }
        double[] bounds =
                histogram.buckets().stream().mapToDouble(Bucket::upper).toArray();
        return point.classicHistogramBuckets(ClassicHistogramBuckets.of(bounds, histogram.counts()))
                .build();
    }

    private static NativeHistogramBuckets buckets(Counts counts) {
        NativeHistogramBuckets.Builder buckets = NativeHistogramBuckets.builder();
        for (int entry = 0; entry < counts.size(); entry++) {
            // Prometheus numbers a bucket by its upper boundary, OpenTelemetry by its lower.
            buckets.bucket(counts.index(entry) + 1, counts.count(entry));
        }
        return buckets.build();
    }
}
