package io.gpuflux.bench;

import io.gpuflux.bench.OnGpuflux.Job;
import io.gpuflux.histogram.Bins;
import io.gpuflux.histogram.Histogram;
import io.gpuflux.histogram.Window;
import io.gpuflux.histogram.Windowed;
import io.gpuflux.measure.KeyedMeasurements;
import io.gpuflux.measure.Measure;
import io.gpuflux.measure.Measurements;
import io.gpuflux.measure.Stats;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.DoubleStream;
import reactor.core.publisher.Flux;

/** Two counts, stats and two histograms, for each of 200 routes and each 10 s of event time. */
final class ServiceLevels {
    static final String SUMS_AND_HDR = "HashMap of sums and HdrHistograms, one thread";

    private static final int REQUESTS = Data.VALUES / 2;
    private static final int ROUTES = 200;
    private static final int REQUESTS_IN_A_MILLISECOND = 50;
    private static final long WINDOW_MILLIS = 10_000;
    private static final long SLOW_NANOS = 100_000_000;

    private static final Measure<Request, Long> ERRORS = Measure.count(r -> r.status() >= 500);
    private static final Measure<Request, Long> SLOW = Measure.count(r -> r.nanos() > SLOW_NANOS);
    private static final Measure<Request, Stats> RATE = Measure.stats(r -> r.bytes() * 1e9 / r.nanos());
    private static final Measure<Request, Histogram> LATENCY =
            Measure.histogram(r -> r.nanos() / 1e6, Bins.exponential(StreamWorkloads.SCALE));
    private static final Measure<Request, Histogram> SIZE =
            Measure.histogram(Request::bytes, Bins.exponential(StreamWorkloads.SCALE));

    record Request(String route, long epochMillis, int status, long nanos, int bytes) {}

    private ServiceLevels() {}

    static Workload workload() {
        // The two libraries' buckets differ, and so do their medians, by up to their two widths.
        return new Workload("service-levels", () -> REQUESTS, ServiceLevels::digest, 0.04)
                .baseline(SUMS_AND_HDR, ServiceLevels::plain)
                .gpuflux(ServiceLevels::measured);
    }

    private static Job measured() {
        Flux<Request> requests = Flux.fromArray(requests());
        return Job.of(gpu -> requests.transform(gpu.items(Request.class)
                .byKey(Request::route)
                .measure(
                        Request::epochMillis,
                        Window.eventTime(Duration.ofMillis(WINDOW_MILLIS)),
                        ERRORS,
                        SLOW,
                        RATE,
                        LATENCY,
                        SIZE)));
    }

    /** It has no operator for windows or groups, and trusts the times to be in order, as they are. */
    private static Contender plain() {
        Flux<Request> requests = Flux.fromArray(requests());
        return results -> requests.collect(() -> new Windows(results), Windows::add)
                .block()
                .close();
    }

    private static final class Windows {
        private final Consumer<Object> results;
        private Map<String, Route> routes = new HashMap<>();
        private long end = WINDOW_MILLIS;

        Windows(Consumer<Object> results) {
            this.results = results;
        }

        void add(Request request) {
            if (request.epochMillis() >= end) {
                close();
                end = (request.epochMillis() / WINDOW_MILLIS + 1) * WINDOW_MILLIS;
            }
            Route route = routes.get(request.route());
            if (route == null) {
                route = new Route();
                routes.put(request.route(), route);
            }
            route.add(request);
        }

        void close() {
            results.accept(routes);
            routes = new HashMap<>();
        }
    }

    private static final class Route {
        final org.HdrHistogram.Histogram latency = Sketches.newHdr();
        final org.HdrHistogram.Histogram size = Sketches.newHdr();
        long count;
        long errors;
        long slow;
        double sum;
        double squares;
        double min = Double.POSITIVE_INFINITY;
        double max = Double.NEGATIVE_INFINITY;

        void add(Request request) {
            count++;
            errors += request.status() >= 500 ? 1 : 0;
            slow += request.nanos() > SLOW_NANOS ? 1 : 0;
            double rate = request.bytes() * 1e9 / request.nanos();
            sum += rate;
            squares += rate * rate;
            min = rate < min ? rate : min;
            max = rate > max ? rate : max;
            latency.recordValue(request.nanos() / 1000);
            size.recordValue(request.bytes());
        }
    }

    private static double[] digest(Object window) {
        Map<?, ?> byRoute =
                window instanceof Windowed<?> ours ? ((KeyedMeasurements<?>) ours.value()).byKey() : (Map<?, ?>) window;
        return new TreeMap<Object, Object>(byRoute)
                .values().stream().flatMapToDouble(ServiceLevels::figures).toArray();
    }

    private static DoubleStream figures(Object series) {
        if (series instanceof Route route) {
            double mean = route.sum / route.count;
            return DoubleStream.of(
                    route.count,
                    route.errors,
                    route.slow,
                    mean,
                    route.squares / route.count - mean * mean,
                    route.min,
                    route.max,
                    route.latency.getValueAtPercentile(50) / 1000.0,
                    route.size.getValueAtPercentile(50));
        }
        Measurements all = (Measurements) series;
        Stats rate = all.get(RATE);
        return DoubleStream.of(
                all.total(),
                all.get(ERRORS),
                all.get(SLOW),
                rate.mean(),
                rate.variance(),
                rate.min(),
                rate.max(),
                all.get(LATENCY).quantile(0.5),
                all.get(SIZE).quantile(0.5));
    }

    private static Request[] requests() {
        Random random = new Random(1);
        String[] routes = new String[ROUTES];
        Arrays.setAll(routes, route -> "/api/route/" + route);
        Request[] requests = new Request[REQUESTS];
        Arrays.setAll(
                requests,
                i -> new Request(
                        routes[random.nextInt(ROUTES)],
                        i / REQUESTS_IN_A_MILLISECOND,
                        random.nextInt(50) == 0 ? 503 : 200,
                        (long) (1e6 * Math.exp(3 + 1.2 * random.nextGaussian())),
                        (int) Math.exp(8 + random.nextGaussian())));
        return requests;
    }
}
