package io.gpuflux.bench;

import com.datadoghq.sketch.ddsketch.DDSketch;
import com.datadoghq.sketch.ddsketch.mapping.BitwiseLinearlyInterpolatedMapping;
import com.datadoghq.sketch.ddsketch.store.UnboundedSizeDenseStore;
import io.opentelemetry.api.metrics.DoubleHistogram;
import io.opentelemetry.sdk.metrics.Aggregation;
import io.opentelemetry.sdk.metrics.ExemplarFilter;
import io.opentelemetry.sdk.metrics.InstrumentSelector;
import io.opentelemetry.sdk.metrics.SdkMeterProvider;
import io.opentelemetry.sdk.metrics.View;
import io.opentelemetry.sdk.testing.exporter.InMemoryMetricReader;
import java.util.List;
import org.HdrHistogram.Histogram;

/** Other libraries' histograms, each in its fastest form with about the 1% error of scale 5. */
final class Sketches {
    /** HdrHistogram counts integers, and its integer form is faster than its DoubleHistogram. */
    static final double HDR_UNITS = 1000;

    private static final long HDR_HIGHEST = (long) (1e5 * HDR_UNITS);

    private Sketches() {}

    static Histogram newHdr() {
        return new Histogram(1, HDR_HIGHEST, 2);
    }

    static DDSketch newDdSketch() {
        return new DDSketch(new BitwiseLinearlyInterpolatedMapping(0.011), UnboundedSizeDenseStore::new);
    }

    static Histogram record(Histogram histogram, double[] array) {
        for (double x : array) {
            histogram.recordValue((long) (x * HDR_UNITS));
        }
        return histogram;
    }

    static Contender hdr(List<double[]> arrays) {
        return AllCores.fold(arrays, Sketches::newHdr, Sketches::record, Histogram::add);
    }

    static Contender ddSketch(List<double[]> arrays) {
        return AllCores.fold(
                arrays,
                Sketches::newDdSketch,
                (sketch, array) -> {
                    for (double x : array) {
                        sketch.accept(x);
                    }
                },
                DDSketch::mergeWith);
    }

    static Contender openTelemetry(List<double[]> arrays) {
        InMemoryMetricReader reader = InMemoryMetricReader.createDelta();
        DoubleHistogram histogram = SdkMeterProvider.builder()
                .registerMetricReader(reader)
                .setExemplarFilter(ExemplarFilter.alwaysOff())
                .registerView(
                        InstrumentSelector.builder().setName("*").build(),
                        View.builder()
                                .setAggregation(Aggregation.base2ExponentialBucketHistogram(1024, 5))
                                .build())
                .build()
                .get("bench")
                .histogramBuilder("latency")
                .build();
        return results -> {
            for (double[] array : arrays) {
                for (double x : array) {
                    histogram.record(x);
                }
            }
            reader.collectAllMetrics()
                    .forEach(metric ->
                            metric.getExponentialHistogramData().getPoints().forEach(results));
        };
    }
}
