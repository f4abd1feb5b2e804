package com.example.web;

import io.gpuflux.GpuOperators;
import io.gpuflux.export.OpenTelemetryHistogram;
import io.gpuflux.export.PrometheusHistogram;
import io.gpuflux.histogram.Bins;
import io.gpuflux.histogram.Histogram;
import io.gpuflux.histogram.KeyedHistograms;
import io.gpuflux.scheduler.GpuScheduler;
import io.gpuflux.scheduler.micrometer.GpuSchedulerMetrics;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import io.opentelemetry.exporter.internal.otlp.metrics.MetricsRequestMarshaler;
import io.opentelemetry.sdk.metrics.SdkMeterProvider;
import io.opentelemetry.sdk.metrics.data.MetricData;
import io.opentelemetry.sdk.testing.exporter.InMemoryMetricReader;
import io.prometheus.metrics.model.snapshots.Labels;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.Collection;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.springframework.stereotype.Component;
import reactor.core.publisher.Flux;

/** Exports histograms beside an application's own metrics, and prints what each library would send. */
@Component
class Exports {
    private static final Bins BOUNDS = Bins.upperBounds(1, 5);
    private static final Bins DOUBLINGS = Bins.exponential(0);

    private final GpuScheduler scheduler;

    Exports(GpuScheduler scheduler) {
        this.scheduler = scheduler;
    }

    void printPrometheus() {
        Histogram histogram = count(BOUNDS);
        PrometheusMeterRegistry meters = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
        new GpuSchedulerMetrics(scheduler).bindTo(meters);
        meters.getPrometheusRegistry()
                .register(PrometheusHistogram.of("latency", BOUNDS, () -> histogram)
                        .help("Time to answer"));
        String scrape = meters.scrape();
        scrape.lines().filter(line -> line.contains("latency")).forEach(System.out::println);
        System.out.println("scheduler's meters: " + scrape.contains("gpuflux_kernel_launches_total"));

        System.out.println("refuses a second of one name: "
                + refuses(() -> meters.getPrometheusRegistry()
                        .register(PrometheusHistogram.of("latency", BOUNDS, () -> null))));
        System.out.println("refuses a bad label name: "
                + refuses(() -> PrometheusHistogram.<String>keyed(
                        "routes", BOUNDS, () -> KeyedHistograms.empty(BOUNDS), key -> Labels.of("__route", key))));
    }

    void printOpenTelemetry() throws IOException {
        Histogram explicit = count(BOUNDS);
        Histogram exponential = count(DOUBLINGS);
        InMemoryMetricReader reader = InMemoryMetricReader.create();
        try (SdkMeterProvider provider = SdkMeterProvider.builder()
                .registerMetricReader(reader)
                .registerMetricProducer(OpenTelemetryHistogram.of("explicit", BOUNDS, () -> explicit))
                .registerMetricProducer(OpenTelemetryHistogram.of("exponential", DOUBLINGS, () -> exponential))
                .build()) {
            provider.get("application").counterBuilder("requests").build().add(1);
            Collection<MetricData> metrics = reader.collectAllMetrics();
            System.out.println("metrics: "
                    + metrics.stream().map(MetricData::getName).sorted().toList());

            ByteArrayOutputStream json = new ByteArrayOutputStream();
            MetricsRequestMarshaler.create(metrics).writeJsonTo(json);
            Pattern.compile("\"bucketCounts\":\\[[^]]*]")
                    .matcher(json.toString(StandardCharsets.UTF_8))
                    .results()
                    .map(MatchResult::group)
                    .sorted()
                    .forEach(System.out::println);
        }
    }

    private Histogram count(Bins bins) {
        return Flux.just(new double[] {1, 3, 4, 7})
                .transform(GpuOperators.on(scheduler).doubles().histogram(bins))
                .blockLast();
    }

    private static boolean refuses(Runnable action) {
        try {
            action.run();
            return false;
        } catch (IllegalArgumentException | IllegalStateException refusal) {
            return true;
        }
    }
}
