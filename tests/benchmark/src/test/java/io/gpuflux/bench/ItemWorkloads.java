package io.gpuflux.bench;

import com.datadoghq.sketch.ddsketch.DDSketch;
import io.gpuflux.DoubleOperators;
import io.gpuflux.GpuOperator;
import io.gpuflux.GpuOperators;
import io.gpuflux.bench.Data.Block;
import io.gpuflux.bench.Data.Request;
import io.gpuflux.bench.OnGpuflux.Job;
import io.gpuflux.histogram.Bins;
import io.gpuflux.histogram.Histogram;
import io.gpuflux.histogram.Samples;
import io.gpuflux.histogram.Window;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import reactor.core.publisher.Flux;

/** Keyed samples, single records and short subscriptions. */
final class ItemWorkloads {
    static final String SKETCHES_BY_KEY = "HashMap of DDSketches";
    static final String MAP_AND_COLLECT = "map and collect, one thread";

    private static final int REQUEST_LENGTH = 256;

    /** Fewer than the other workloads', so that a run fits a turn even if subscribing is slow. */
    private static final int VALUES_IN_REQUESTS = Data.VALUES / 8;

    private ItemWorkloads() {}

    static List<Workload> all() {
        return List.of(
                StreamWorkloads.sketching("keyed")
                        .baseline(SKETCHES_BY_KEY, ItemWorkloads::sketchesOfBlocks)
                        .gpuflux(ItemWorkloads::samplesByKey),
                records("records").gpuflux(ItemWorkloads::packed),
                StreamWorkloads.counting("requests", VALUES_IN_REQUESTS)
                        .baseline(Workload.LOOP_IN_MAP, ItemWorkloads::loopForEachRequest)
                        .gpuflux(ItemWorkloads::operatorsForEachRequest),
                StreamWorkloads.sketching("keyed-records")
                        .baseline(SKETCHES_BY_KEY + ", one thread", ItemWorkloads::sketchesOfRecords)
                        .gpuflux(ItemWorkloads::packedByKey));
    }

    static Workload records(String name) {
        return StreamWorkloads.counting(name, Data.VALUES).baseline(MAP_AND_COLLECT, () -> {
            Flux<Request> requests = Flux.fromArray(Data.requests());
            return results -> results.accept(requests.map(request -> Data.score(request.latency()))
                    .collect(() -> new EvenCounts(1), EvenCounts::count)
                    .block());
        });
    }

    static Job packed() {
        Flux<Request> requests = Flux.fromArray(Data.requests());
        return Job.of(gpu -> StreamWorkloads.SCORE_AND_BINS.apply(
                requests.transform(gpu.doubles().pack(Request::latency)), gpu));
    }

    private static Contender loopForEachRequest() {
        return forEachRequest(
                Data.arrays(VALUES_IN_REQUESTS, REQUEST_LENGTH),
                request -> request.map(array -> new EvenCounts(1).countScores(array)));
    }

    private static Job operatorsForEachRequest() {
        List<double[]> bodies = Data.arrays(VALUES_IN_REQUESTS, REQUEST_LENGTH);
        return operators -> {
            DoubleOperators gpu = operators.inlineSmallBatches().doubles();
            GpuOperator<double[], double[]> score = gpu.fusedMap(Data::score);
            GpuOperator<double[], Histogram> bins = gpu.histogram(EvenCounts.bins(1));
            return forEachRequest(bodies, request -> request.transform(score).transform(bins));
        };
    }

    /** As a request handler would: a new Flux for each body, one after another. */
    private static Contender forEachRequest(List<double[]> bodies, Function<Flux<double[]>, Flux<?>> handler) {
        return results -> bodies.forEach(
                body -> results.accept(handler.apply(Flux.just(body)).blockLast()));
    }

    private static Contender sketchesOfBlocks() {
        return AllCores.<Block, Map<String, DDSketch>>fold(
                Data.blocks(),
                HashMap::new,
                (byKey, block) -> {
                    for (int i = 0; i < block.values().length; i++) {
                        add(byKey, block.keys()[i], block.values()[i]);
                    }
                },
                (into, from) -> from.forEach((key, sketch) -> into.merge(key, sketch, (sum, more) -> {
                    sum.mergeWith(more);
                    return sum;
                })));
    }

    private static Contender sketchesOfRecords() {
        Flux<Request> requests = Flux.fromArray(Data.requests());
        return results -> results.accept(requests.collect(
                        HashMap<String, DDSketch>::new,
                        (byKey, request) -> add(byKey, request.route(), request.latency()))
                .block());
    }

    /** A plain get is faster than computeIfAbsent, which is too large to inline. */
    private static void add(Map<String, DDSketch> byKey, String key, double value) {
        DDSketch sketch = byKey.get(key);
        if (sketch == null) {
            sketch = Sketches.newDdSketch();
            byKey.put(key, sketch);
        }
        sketch.accept(value);
    }

    private static Job samplesByKey() {
        List<Block> blocks = Data.blocks();
        return Job.of(gpu -> byKey(
                Flux.fromIterable(blocks).map(block -> Samples.of(block.keys(), block.epochMillis(), block.values())),
                gpu));
    }

    private static Job packedByKey() {
        Flux<Request> requests = Flux.fromArray(Data.requests());
        return Job.of(gpu -> byKey(
                requests.transform(gpu.samples().pack(Request::route, Request::epochMillis, Request::latency)), gpu));
    }

    /** The data's times all lie in one window, so the peers need not look at them. */
    private static Flux<?> byKey(Flux<Samples<String>> samples, GpuOperators gpu) {
        return samples.transform(gpu.samples()
                .histogram(Bins.exponential(StreamWorkloads.SCALE), Window.eventTime(Duration.ofHours(1))));
    }
}
