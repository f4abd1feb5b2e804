package io.gpuflux.bench;

import com.datadoghq.sketch.ddsketch.DDSketch;
import io.gpuflux.histogram.Histogram;
import io.gpuflux.histogram.KeyedHistograms;
import io.gpuflux.histogram.Windowed;
import io.opentelemetry.sdk.metrics.data.ExponentialHistogramPointData;
import java.nio.DoubleBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.HdrHistogram.AbstractHistogram;

/** Brings the results of different libraries to numbers that can be compared. */
final class Digests {
    private Digests() {}

    /** Sums that change if a value is wrong or in the wrong place. */
    static double[] array(Object result) {
        double[] array = doubles(result);
        double sum = 0;
        double weighted = 0;
        for (int i = 0; i < array.length; i++) {
            // Nothing cancels, so a relative tolerance means something; a wrong sign still shows.
            double size = array[i] < 0 ? -2 * array[i] : array[i];
            sum += size;
            weighted += size * (1 + i % 13);
        }
        return new double[] {array.length, sum, weighted};
    }

    private static double[] doubles(Object result) {
        if (result instanceof float[] floats) {
            return IntStream.range(0, floats.length).mapToDouble(i -> floats[i]).toArray();
        } else if (result instanceof DoubleBuffer buffer) {
            double[] array = new double[buffer.limit()];
            buffer.get(0, array);
            return array;
        }
        return (double[]) result;
    }

    /** Underflow, the bins, overflow and NaN. */
    static double[] counts(Object result) {
        if (result instanceof Histogram histogram) {
            return LongStream.concat(
                            LongStream.of(histogram.underflow()),
                            LongStream.concat(
                                    Arrays.stream(histogram.counts()),
                                    LongStream.of(histogram.overflow(), histogram.nan())))
                    .asDoubleStream()
                    .toArray();
        }
        return Arrays.stream(((EvenCounts) result).counts).asDoubleStream().toArray();
    }

    /** The counts, and then the sum, the minimum and the maximum. */
    static double[] countsAndSummary(Object result) {
        DoubleStream summary = result instanceof EvenCounts loop
                ? DoubleStream.of(loop.sum, loop.min, loop.max)
                : summary((Histogram) result);
        return DoubleStream.concat(Arrays.stream(counts(result)), summary).toArray();
    }

    private static DoubleStream summary(Histogram histogram) {
        return DoubleStream.of(histogram.sum(), histogram.min(), histogram.max());
    }

    /** The count, the median and the 99th percentile, for each key if there are keys. */
    static double[] quantiles(Object result) {
        if (result instanceof Histogram histogram) {
            return new double[] {histogram.total(), histogram.quantile(0.5), histogram.quantile(0.99)};
        } else if (result instanceof AbstractHistogram hdr) {
            return new double[] {
                hdr.getTotalCount(),
                hdr.getValueAtPercentile(50) / Sketches.HDR_UNITS,
                hdr.getValueAtPercentile(99) / Sketches.HDR_UNITS
            };
        } else if (result instanceof DDSketch sketch) {
            return new double[] {sketch.getCount(), quantile(sketch, 0.5), quantile(sketch, 0.99)};
        } else if (result instanceof ExponentialHistogramPointData point) {
            return new double[] {point.getCount(), quantile(point, 0.5), quantile(point, 0.99)};
        } else if (result instanceof Windowed<?> window) {
            return quantiles(((KeyedHistograms<?>) window.value()).byKey());
        }
        return new TreeMap<Object, Object>((Map<?, ?>) result)
                .values().stream()
                        .flatMapToDouble(series -> Arrays.stream(quantiles(series)))
                        .toArray();
    }

    /** Asks for the sample of rank ceil(q n), as the others do. In a key's thin tail, the next one may be far off. */
    private static double quantile(DDSketch sketch, double q) {
        double count = sketch.getCount();
        return sketch.getValueAtQuantile(Math.min(1, (Math.ceil(q * count) - 0.5) / (count - 1)));
    }

    private static double quantile(ExponentialHistogramPointData point, double q) {
        List<Long> counts = point.getPositiveBuckets().getBucketCounts();
        int bucket = 0;
        for (long seen = counts.get(0); seen < q * point.getCount(); seen += counts.get(bucket)) {
            bucket++;
        }
        return Math.pow(2, (point.getPositiveBuckets().getOffset() + bucket + 0.5) / (1 << point.getScale()));
    }
}
