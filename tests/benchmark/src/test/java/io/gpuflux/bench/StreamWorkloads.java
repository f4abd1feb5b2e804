package io.gpuflux.bench;

import static io.gpuflux.bench.Data.ARRAY_LENGTH;
import static io.gpuflux.bench.Data.VALUES;
import static io.gpuflux.bench.OnGpuflux.DEFAULT;
import static io.gpuflux.bench.OnGpuflux.EVERY_BACKEND;
import static io.gpuflux.bench.OnGpuflux.JVM;
import static io.gpuflux.bench.OnGpuflux.OPENCL;

import io.gpuflux.GpuOperators;
import io.gpuflux.bench.OnGpuflux.Pipeline;
import io.gpuflux.histogram.Bins;
import java.util.Arrays;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import reactor.core.publisher.Flux;

/** Maps and histograms. */
final class StreamWorkloads {
    private static final int SMALL = 16;
    private static final double RAW_UPPER = 512;
    private static final Bins SCORE_BINS = EvenCounts.bins(1);
    private static final Bins RAW_BINS = EvenCounts.bins(RAW_UPPER);
    static final Bins EXPONENTIAL_BINS = Bins.exponential(5);

    /** A hand-written loop may put a value on an edge in the bin beside it. */
    private static final double COUNT_TOLERANCE = 1e-3;

    /** Two buckets' width, as libraries round quantiles differently. */
    private static final double QUANTILE_TOLERANCE = 0.045;

    /** A pipeline over a stream of arrays. */
    interface OverArrays extends BiFunction<Flux<double[]>, GpuOperators, Flux<?>> {}

    static final OverArrays SCORE_AND_BINS =
            (flux, gpu) -> flux.transform(gpu.doubles().fusedMap(Data::score))
                    .transform(gpu.doubles().histogram(SCORE_BINS));
    static final OverArrays SCORE = (flux, gpu) -> flux.transform(gpu.doubles().fusedMap(Data::score));
    private static final OverArrays UNFUSED =
            (flux, gpu) -> flux.transform(gpu.doubles().fusedMap(Data::score))
                    .hide()
                    .transform(gpu.doubles().histogram(SCORE_BINS));
    private static final OverArrays BINS =
            (flux, gpu) -> flux.transform(gpu.doubles().histogram(RAW_BINS));
    static final OverArrays EXPONENTIAL =
            (flux, gpu) -> flux.transform(gpu.doubles().histogram(EXPONENTIAL_BINS));

    private StreamWorkloads() {}

    static List<Workload> headline() {
        return List.of(
                scoreAndBins("score-bins", 6, VALUES, ARRAY_LENGTH)
                        .peer("Java loop, all cores", () -> allCores(1, EvenCounts::countScores))
                        .gpuflux(over(ARRAY_LENGTH, SCORE_AND_BINS), EVERY_BACKEND)
                        .gpuflux(
                                "gpuflux, OPENCL, unfused",
                                () -> new OnGpuflux(
                                        OPENCL, over(ARRAY_LENGTH, UNFUSED).get())),
                new Workload("score-arrays", 4, () -> VALUES, Digests::array, 1e-12)
                        .baseline("Java loop", () -> mapping(arrays(ARRAY_LENGTH)))
                        .peer("Java loop, all cores", StreamWorkloads::mappingOnAllCores)
                        .peer("Aparapi", () -> OnAparapi.scores(arrays(ARRAY_LENGTH)))
                        .gpuflux(over(ARRAY_LENGTH, SCORE), EVERY_BACKEND),
                ItemWorkloads.records("records", 4)
                        .peer("Java loop, all cores", ItemWorkloads::recordsOnAllCores)
                        .gpuflux(ItemWorkloads::packed, EVERY_BACKEND),
                summarising("bins", 1.2)
                        .baseline(
                                "Java loop", () -> loop(arrays(ARRAY_LENGTH), RAW_UPPER, EvenCounts::countWithSummary))
                        .peer("Java loop, all cores", () -> allCores(RAW_UPPER, EvenCounts::countWithSummary))
                        .gpuflux(over(ARRAY_LENGTH, BINS), EVERY_BACKEND),
                exponential("exponential", 2)
                        .baseline("DDSketch", () -> Sketches.ddSketch(arrays(ARRAY_LENGTH)))
                        .baseline("OpenTelemetry SDK", () -> Sketches.openTelemetry(arrays(ARRAY_LENGTH)))
                        .peer("HdrHistogram, all cores", () -> Sketches.hdrOnAllCores(arrays(ARRAY_LENGTH)))
                        .gpuflux(over(ARRAY_LENGTH, EXPONENTIAL), EVERY_BACKEND),
                ItemWorkloads.keyed());
    }

    /** The same work in arrays of 16 values, against the same loops inside Reactor. */
    static List<Workload> smallArrays() {
        String peer = "Java loop in Flux.map";
        return List.of(
                counting("small-score-bins", 1, VALUES)
                        .baseline(peer, () -> inFluxMap(() -> new EvenCounts(1), EvenCounts::countScores))
                        .gpuflux(over(SMALL, SCORE_AND_BINS), DEFAULT),
                new Workload("small-score-arrays", 1, () -> VALUES, Digests::array, 1e-12)
                        .baseline(peer, () -> {
                            Flux<double[]> flux = Flux.fromIterable(arrays(SMALL));
                            return results -> flux.map(StreamWorkloads::scores)
                                    .doOnNext(results)
                                    .blockLast();
                        })
                        .gpuflux(over(SMALL, SCORE), DEFAULT),
                summarising("small-bins", 1)
                        .baseline(peer, () -> inFluxMap(() -> new EvenCounts(RAW_UPPER), EvenCounts::countWithSummary))
                        .gpuflux(over(SMALL, BINS), DEFAULT),
                sketching("small-exponential", 1)
                        .baseline("HdrHistogram in Flux.map", () -> inFluxMap(Sketches::newHdr, Sketches::record))
                        .gpuflux(over(SMALL, EXPONENTIAL), DEFAULT));
    }

    /** A whole subscription for one array, as in a request handler: where a device starts to win. */
    static List<Workload> sizes() {
        return IntStream.of(4, 8, 12, 14, 16, 18, 22)
                .mapToObj(power -> scoreAndBins("size-2^" + power, 0, 1 << power, 1 << power)
                        .gpuflux(() -> over(Data.arrays(1 << power, 1 << power), SCORE_AND_BINS), EVERY_BACKEND))
                .toList();
    }

    /** A long stream in arrays of other lengths than the headline's and the small ones'. */
    static List<Workload> lengths() {
        return IntStream.of(8, 22)
                .mapToObj(power -> scoreAndBins("length-2^" + power, 0, VALUES, 1 << power)
                        .gpuflux(over(1 << power, SCORE_AND_BINS), DEFAULT))
                .toList();
    }

    /** Every value in one bin. Compare with the times of "bins". */
    static Workload oneBin() {
        Supplier<List<double[]>> equal = () -> {
            List<double[]> arrays = arrays(ARRAY_LENGTH);
            arrays.forEach(array -> Arrays.fill(array, 21));
            return arrays;
        };
        return summarising("one-bin", 0)
                .baseline("Java loop", () -> loop(equal.get(), RAW_UPPER, EvenCounts::countWithSummary))
                .gpuflux(() -> over(equal.get(), BINS), OPENCL, JVM);
    }

    static Workload scoreAndBins(String name, double target, int values, int length) {
        return counting(name, target, values)
                .baseline("Java loop", () -> loop(Data.arrays(values, length), 1, EvenCounts::countScores));
    }

    static Workload exponential(String name, double target) {
        return sketching(name, target).baseline("HdrHistogram", () -> Sketches.hdr(arrays(ARRAY_LENGTH)));
    }

    static Supplier<Pipeline> over(int length, OverArrays pipeline) {
        return () -> over(arrays(length), pipeline);
    }

    private static Pipeline over(List<double[]> arrays, OverArrays pipeline) {
        return gpu -> pipeline.apply(Flux.fromIterable(arrays), gpu);
    }

    static Workload counting(String name, double target, int values) {
        return new Workload(name, target, () -> values, Digests::counts, COUNT_TOLERANCE);
    }

    private static Workload summarising(String name, double target) {
        return new Workload(name, target, () -> VALUES, Digests::countsAndSummary, COUNT_TOLERANCE);
    }

    static Workload sketching(String name, double target) {
        return new Workload(name, target, () -> VALUES, Digests::quantiles, QUANTILE_TOLERANCE);
    }

    private static List<double[]> arrays(int length) {
        return Data.arrays(VALUES, length);
    }

    private static double[] scores(double[] array) {
        double[] scores = new double[array.length];
        for (int i = 0; i < array.length; i++) {
            scores[i] = Data.score(array[i]);
        }
        return scores;
    }

    private static Contender loop(List<double[]> arrays, double upper, BiConsumer<EvenCounts, double[]> add) {
        return results -> {
            EvenCounts counts = new EvenCounts(upper);
            arrays.forEach(array -> add.accept(counts, array));
            results.accept(counts);
        };
    }

    private static Contender allCores(double upper, BiConsumer<EvenCounts, double[]> add) {
        List<double[]> arrays = arrays(ARRAY_LENGTH);
        return results ->
                results.accept(arrays.parallelStream().collect(() -> new EvenCounts(upper), add, EvenCounts::merge));
    }

    private static Contender mapping(List<double[]> arrays) {
        return results -> arrays.forEach(array -> results.accept(scores(array)));
    }

    private static Contender mappingOnAllCores() {
        List<double[]> arrays = arrays(ARRAY_LENGTH);
        return results -> arrays.parallelStream().map(StreamWorkloads::scores).forEachOrdered(results);
    }

    private static <S> Contender inFluxMap(Supplier<S> start, BiFunction<S, double[], S> add) {
        Flux<double[]> flux = Flux.fromIterable(arrays(SMALL));
        return results -> {
            S state = start.get();
            results.accept(flux.map(array -> add.apply(state, array)).blockLast());
        };
    }
}
