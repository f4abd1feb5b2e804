package io.gpuflux.bench;

import io.gpuflux.bench.Data.Request;
import io.gpuflux.bench.OnGpuflux.Pipeline;
import io.gpuflux.histogram.Window;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.HdrHistogram.AbstractHistogram;
import reactor.core.publisher.Flux;

/** Streams of single records. */
final class ItemWorkloads {
    private ItemWorkloads() {}

    static Workload records(String name, double target) {
        return StreamWorkloads.counting(name, target, Data.VALUES)
                .baseline("Reactor map chain", ItemWorkloads::mapChain);
    }

    static Workload keyed() {
        return StreamWorkloads.sketching("keyed", 1.5)
                .baseline("HashMap of HdrHistograms", () -> byRoute(Sketches::newHdr))
                .baseline("HashMap of HdrHistograms, int counts", () -> byRoute(Sketches::newIntHdr))
                .peer("HashMap of HdrHistograms, all cores", ItemWorkloads::byRouteOnAllCores)
                .gpuflux(ItemWorkloads::packedByRoute, OnGpuflux.EVERY_BACKEND);
    }

    static Pipeline packed() {
        Flux<Request> requests = Flux.fromArray(Data.requests());
        return gpu -> StreamWorkloads.SCORE_AND_BINS.apply(
                requests.transform(gpu.doubles().pack(Request::latency)), gpu);
    }

    static Contender recordsOnAllCores() {
        Request[] requests = Data.requests();
        return results -> results.accept(Arrays.stream(requests)
                .parallel()
                .collect(
                        () -> new EvenCounts(1),
                        (counts, request) -> counts.count(Data.score(request.latency())),
                        EvenCounts::merge));
    }

    private static Contender mapChain() {
        Flux<Request> requests = Flux.fromArray(Data.requests());
        return results -> results.accept(requests.map(Request::latency)
                .map(Data::score)
                .collect(() -> new EvenCounts(1), EvenCounts::count)
                .block());
    }

    private static Contender byRoute(Supplier<AbstractHistogram> histograms) {
        Flux<Request> requests = Flux.fromArray(Data.requests());
        return results -> results.accept(
                requests.collect(HashMap::new, recorder(histograms)).block());
    }

    private static Contender byRouteOnAllCores() {
        Request[] requests = Data.requests();
        BiConsumer<Map<String, AbstractHistogram>, Map<String, AbstractHistogram>> merge =
                (into, from) -> from.forEach((route, histogram) -> into.merge(route, histogram, (sum, more) -> {
                    sum.add(more);
                    return sum;
                }));
        return results -> results.accept(
                Arrays.stream(requests).parallel().collect(HashMap::new, recorder(Sketches::newIntHdr), merge));
    }

    private static BiConsumer<Map<String, AbstractHistogram>, Request> recorder(
            Supplier<AbstractHistogram> histograms) {
        Function<String, AbstractHistogram> fresh = route -> histograms.get();
        return (byRoute, request) -> byRoute.computeIfAbsent(request.route(), fresh)
                .recordValue((long) (request.latency() * Sketches.HDR_UNITS));
    }

    private static Pipeline packedByRoute() {
        Flux<Request> requests = Flux.fromArray(Data.requests());
        var minutes = Window.eventTime(Duration.ofMinutes(1));
        return gpu -> requests.transform(gpu.samples().pack(Request::route, Request::epochMillis, Request::latency))
                .transform(gpu.samples().histogram(StreamWorkloads.EXPONENTIAL_BINS, minutes));
    }
}
