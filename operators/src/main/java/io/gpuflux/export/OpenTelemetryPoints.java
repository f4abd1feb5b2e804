package io.gpuflux.export;

import io.gpuflux.histogram.Bins;
import io.gpuflux.histogram.Histogram;
import io.gpuflux.internal.histogram.Counts;
import io.gpuflux.internal.histogram.ExponentialSnapshot;
import io.gpuflux.internal.histogram.FixedLayout;
import io.opentelemetry.api.common.Attributes;
import io.opentelemetry.sdk.metrics.data.AggregationTemporality;
import io.opentelemetry.sdk.metrics.data.ExponentialHistogramBuckets;
import io.opentelemetry.sdk.metrics.data.ExponentialHistogramData;
import io.opentelemetry.sdk.metrics.data.ExponentialHistogramPointData;
import io.opentelemetry.sdk.metrics.data.HistogramData;
import io.opentelemetry.sdk.metrics.data.HistogramPointData;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** Turns histograms into OpenTelemetry's points for one span of time. */
record OpenTelemetryPoints(AggregationTemporality temporality, long startNanos, long endNanos) {
    HistogramData explicit(Bins bins, Map<Attributes, Histogram> series) {
        FixedLayout layout = (FixedLayout) bins;
        List<Double> bounds =
                IntStream.range(1, layout.size()).mapToObj(layout::edge).toList();
        return HistogramData.create(
                temporality,
                series.entrySet().stream()
                        .map(each -> explicit(each.getKey(), each.getValue(), bounds))
                        .toList());
    }

    ExponentialHistogramData exponential(Map<Attributes, Histogram> series) {
        return ExponentialHistogramData.create(
                temporality,
                series.entrySet().stream()
                        .map(each -> exponential(each.getKey(), (ExponentialSnapshot) each.getValue()))
                        .toList());
    }

    private HistogramPointData explicit(Attributes attributes, Histogram histogram, List<Double> bounds) {
        boolean hasExtremes = !Double.isNaN(histogram.min());
        return HistogramPointData.create(
                startNanos,
                endNanos,
                attributes,
                histogram.sum(),
                hasExtremes,
                histogram.min(),
                hasExtremes,
                histogram.max(),
                bounds,
                Arrays.stream(histogram.counts()).boxed().toList());
    }

    private ExponentialHistogramPointData exponential(Attributes attributes, ExponentialSnapshot histogram) {
        boolean hasExtremes = !Double.isNaN(histogram.min());
        int scale = histogram.scale().orElseThrow();
        return ExponentialHistogramPointData.create(
                scale,
                histogram.sum(),
                histogram.zero(),
                hasExtremes,
                histogram.min(),
                hasExtremes,
                histogram.max(),
                dense(scale, histogram.positive()),
                dense(scale, histogram.negative()),
                startNanos,
                endNanos,
                attributes,
                List.of());
    }

    private static ExponentialHistogramBuckets dense(int scale, Counts counts) {
        int offset = counts.size() == 0 ? 0 : counts.index(0);
        long[] dense = counts.dense(offset, counts.span(0));
        return ExponentialHistogramBuckets.create(
                scale, offset, Arrays.stream(dense).boxed().toList());
    }
}
