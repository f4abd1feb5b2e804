package io.gpuflux.export;

import io.gpuflux.export.SeriesReader.Point;
import io.gpuflux.histogram.Bins;
import io.gpuflux.histogram.Histogram;
import io.gpuflux.internal.histogram.Counts;
import io.gpuflux.internal.histogram.ExponentialSnapshot;
import io.gpuflux.internal.histogram.FixedLayout;
import io.opentelemetry.api.common.Attributes;
import io.opentelemetry.sdk.metrics.data.AggregationTemporality;
import io.opentelemetry.sdk.metrics.data.DoubleExemplarData;
import io.opentelemetry.sdk.metrics.data.ExponentialHistogramBuckets;
import io.opentelemetry.sdk.metrics.data.ExponentialHistogramData;
import io.opentelemetry.sdk.metrics.data.ExponentialHistogramPointData;
import io.opentelemetry.sdk.metrics.data.HistogramData;
import io.opentelemetry.sdk.metrics.data.HistogramPointData;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Turns histograms into OpenTelemetry's points. It implements the SDK's interfaces, because older SDKs have no public
 * factories for them.
 */
final class OpenTelemetryPoints {
    private OpenTelemetryPoints() {}

    static HistogramData explicit(AggregationTemporality temporality, Bins bins, List<Point<Attributes>> points) {
        FixedLayout layout = (FixedLayout) bins;
        List<Double> bounds =
                IntStream.range(1, layout.size()).mapToObj(layout::edge).toList();
        return new Explicit(
                temporality,
                points.stream().map(point -> explicit(point, bounds)).toList());
    }

    static ExponentialHistogramData exponential(AggregationTemporality temporality, List<Point<Attributes>> points) {
        return new Exponential(
                temporality,
                points.stream().map(OpenTelemetryPoints::exponential).toList());
    }

    private static HistogramPointData explicit(Point<Attributes> point, List<Double> bounds) {
        Histogram histogram = point.histogram();
        Extremes extremes = Extremes.of(histogram);
        return new ExplicitPoint(
                point.start(),
                point.end(),
                point.labels(),
                histogram.total() - histogram.nan(),
                histogram.sum(),
                extremes.min().isPresent(),
                extremes.min().orElse(0),
                extremes.max().isPresent(),
                extremes.max().orElse(0),
                bounds,
                Arrays.stream(histogram.counts()).boxed().toList(),
                List.of());
    }

    private static ExponentialHistogramPointData exponential(Point<Attributes> point) {
        ExponentialSnapshot histogram = (ExponentialSnapshot) point.histogram();
        Extremes extremes = Extremes.of(histogram);
        int scale = histogram.scale().orElseThrow();
        return new ExponentialPoint(
                point.start(),
                point.end(),
                point.labels(),
                Arrays.stream(histogram.counts()).sum(),
                histogram.sum(),
                extremes.min().isPresent(),
                extremes.min().orElse(0),
                extremes.max().isPresent(),
                extremes.max().orElse(0),
                scale,
                histogram.zero(),
                dense(scale, histogram.positive()),
                dense(scale, histogram.negative()),
                List.of());
    }

    private static ExponentialHistogramBuckets dense(int scale, Counts counts) {
        int offset = counts.size() == 0 ? 0 : counts.index(0);
        long[] dense = counts.dense(offset, counts.span(0));
        return new Buckets(
                scale,
                offset,
                Arrays.stream(dense).boxed().toList(),
                Arrays.stream(dense).sum());
    }

    private record Explicit(AggregationTemporality getAggregationTemporality, List<HistogramPointData> getPoints)
            implements HistogramData {}

    private record Exponential(
            AggregationTemporality getAggregationTemporality, List<ExponentialHistogramPointData> getPoints)
            implements ExponentialHistogramData {}

    private record ExplicitPoint(
            long getStartEpochNanos,
            long getEpochNanos,
            Attributes getAttributes,
            long getCount,
            double getSum,
            boolean hasMin,
            double getMin,
            boolean hasMax,
            double getMax,
            List<Double> getBoundaries,
            List<Long> getCounts,
            List<DoubleExemplarData> getExemplars)
            implements HistogramPointData {}

    private record ExponentialPoint(
            long getStartEpochNanos,
            long getEpochNanos,
            Attributes getAttributes,
            long getCount,
            double getSum,
            boolean hasMin,
            double getMin,
            boolean hasMax,
            double getMax,
            int getScale,
            long getZeroCount,
            ExponentialHistogramBuckets getPositiveBuckets,
            ExponentialHistogramBuckets getNegativeBuckets,
            List<DoubleExemplarData> getExemplars)
            implements ExponentialHistogramPointData {}

    private record Buckets(int getScale, int getOffset, List<Long> getBucketCounts, long getTotalCount)
            implements ExponentialHistogramBuckets {}
}
