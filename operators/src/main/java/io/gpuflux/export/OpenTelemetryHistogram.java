package io.gpuflux.export;

import io.gpuflux.histogram.Bins;
import io.gpuflux.histogram.Histogram;
import io.gpuflux.histogram.KeyedHistograms;
import io.opentelemetry.api.common.AttributeKey;
import io.opentelemetry.api.common.Attributes;
import io.opentelemetry.sdk.common.Clock;
import io.opentelemetry.sdk.metrics.data.AggregationTemporality;
import io.opentelemetry.sdk.metrics.data.Data;
import io.opentelemetry.sdk.metrics.data.MetricData;
import io.opentelemetry.sdk.metrics.export.MetricProducer;
import io.opentelemetry.sdk.resources.Resource;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * One OpenTelemetry metric, to pass to {@code SdkMeterProviderBuilder.registerMetricProducer}. It needs the optional
 * dependency {@code io.opentelemetry:opentelemetry-sdk-metrics}, 1.37 or later.
 *
 * <p>{@link Bins#upperBounds} become explicit-bucket points, and {@link Bins#exponential} exponential ones. NaNs are
 * left out, and so are the infinities of exponential histograms, which no bucket holds. A histogram with no samples
 * gives no point. The supplier is called once for each collection, on the reader's thread; null stands for no samples.
 * If it throws, the collection goes without this metric, and if a key's attributes fail, without that series. Either is
 * logged once. A cumulative series in which any count falls gets a new start time.
 */
@SuppressWarnings("exports") // Requiring the optional modules transitively would make every user need them.
public final class OpenTelemetryHistogram implements MetricProducer {
    private static final Attributes OVERFLOW = Attributes.of(AttributeKey.booleanKey("otel.metric.overflow"), true);

    /** The specification's rule for an instrument's name, to which the SDK does not hold a producer. */
    private static final Pattern NAME = Pattern.compile("[A-Za-z][A-Za-z0-9_./-]{0,254}");

    private final String name;
    private final String description;
    private final String unit;
    private final AggregationTemporality temporality;
    private final Series<Attributes> series;
    private final SeriesReader<Attributes> reader;

    private OpenTelemetryHistogram(
            String name,
            String description,
            String unit,
            AggregationTemporality temporality,
            Series<Attributes> series) {
        if (!NAME.matcher(name).matches()) {
            throw new IllegalArgumentException(
                    "A metric needs a name that starts with a letter and has at most 255 ASCII"
                            + " letters, digits and characters of _./-, but got \"" + name + "\"");
        }
        this.name = name;
        this.description = Objects.requireNonNull(description, "description");
        this.unit = Objects.requireNonNull(unit, "unit");
        this.temporality = temporality;
        this.series = series;
        this.reader = new SeriesReader<>(
                series,
                temporality == AggregationTemporality.CUMULATIVE,
                Clock.getDefault()::now,
                new Omissions(OpenTelemetryHistogram.class, name));
    }

    /**
     * Returns a cumulative metric, starting now, with one series.
     *
     * @param totals gives the histogram of all samples so far
     * @throws IllegalArgumentException if the bins are half-open, or OpenTelemetry does not allow the name
     */
    public static OpenTelemetryHistogram of(String name, Bins bins, Supplier<? extends @Nullable Histogram> totals) {
        return cumulative(name, Series.single(bins, totals, Attributes.empty()));
    }

    /**
     * Returns a cumulative metric, starting now, with a series for each key. Keys that get equal attributes are merged.
     * {@link KeyedHistograms#other} has the one attribute {@code otel.metric.overflow=true}.
     *
     * @param totals gives the histograms of all samples so far
     * @throws IllegalArgumentException if the bins are half-open, or OpenTelemetry does not allow the name
     */
    public static <K> OpenTelemetryHistogram keyed(
            String name,
            Bins bins,
            Supplier<? extends @Nullable KeyedHistograms<K>> totals,
            Function<? super K, Attributes> attributes) {
        return cumulative(name, Series.keyed(bins, totals, attributes, OVERFLOW));
    }

    private static OpenTelemetryHistogram cumulative(String name, Series<Attributes> series) {
        return new OpenTelemetryHistogram(name, "", "", AggregationTemporality.CUMULATIVE, series);
    }

    /** Returns a new metric with this description. */
    public OpenTelemetryHistogram description(String description) {
        return new OpenTelemetryHistogram(name, description, unit, temporality, series);
    }

    /** Returns a new metric with this unit, such as {@code ms}. */
    public OpenTelemetryHistogram unit(String unit) {
        return new OpenTelemetryHistogram(name, description, unit, temporality, series);
    }

    /**
     * Returns a new metric with delta temporality. Its supplier must hand over the samples since it was last called,
     * so it can serve only one reader. Each point starts where the previous collection ended.
     */
    public OpenTelemetryHistogram delta() {
        return new OpenTelemetryHistogram(name, description, unit, AggregationTemporality.DELTA, series);
    }

    /**
     * Collects the metric.
     *
     * @throws IllegalStateException if the supplier gives a histogram whose bins are not of the stated kind
     */
    @Override
    public synchronized Collection<MetricData> produce(Resource resource) {
        List<SeriesReader.Point<Attributes>> points = reader.read().stream()
                .filter(point -> point.histogram().total() > 0)
                .toList();
        if (points.isEmpty()) {
            return List.of();
        }
        Data<?> data = series.isExponential()
                ? OpenTelemetryPoints.exponential(temporality, points)
                : OpenTelemetryPoints.explicit(temporality, series.bins(), points);
        return List.of(new OpenTelemetryMetric(resource, name, description, unit, data));
    }
}
