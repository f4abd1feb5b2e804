package io.gpuflux.bench;

import static io.gpuflux.bench.Data.ARRAY_LENGTH;
import static io.gpuflux.bench.Data.VALUES;
import static io.gpuflux.bench.Workload.LOOP;
import static io.gpuflux.bench.Workload.LOOP_IN_MAP;
import static io.gpuflux.bench.Workload.LOOP_ON_ONE_THREAD;

import io.gpuflux.GpuOperators;
import io.gpuflux.bench.OnGpuflux.Job;
import io.gpuflux.histogram.Bins;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.function.DoubleUnaryOperator;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import reactor.core.publisher.Flux;

/** Maps and histograms over arrays. */
final class StreamWorkloads {
    private static final int SMALL = 16;
    private static final double RAW_UPPER = 512;
    static final int SCALE = 5;

    /** A hand-written loop may put a value on an edge in the bin beside it. */
    private static final double COUNT_TOLERANCE = 1e-3;

    /** Two buckets' width, as libraries round quantiles differently. */
    private static final double QUANTILE_TOLERANCE = 0.045;

    /** A pipeline over a stream of arrays. */
    interface OverArrays extends BiFunction<Flux<double[]>, GpuOperators, Flux<?>> {}

    static final OverArrays SCORE_AND_BINS =
            (flux, gpu) -> flux.transform(gpu.doubles().fusedMap(Data::score))
                    .transform(gpu.doubles().histogram(EvenCounts.bins(1)));
    static final OverArrays SCORE = (flux, gpu) -> flux.transform(gpu.doubles().fusedMap(Data::score));
    private static final OverArrays UNFUSED =
            (flux, gpu) -> flux.transform(gpu.doubles().fusedMap(Data::score))
                    .hide()
                    .transform(gpu.doubles().histogram(EvenCounts.bins(1)));
    private static final OverArrays BINS =
            (flux, gpu) -> flux.transform(gpu.doubles().histogram(EvenCounts.bins(RAW_UPPER)));
    static final OverArrays EXPONENTIAL =
            (flux, gpu) -> flux.transform(gpu.doubles().histogram(Bins.exponential(SCALE)));

    /** The usual values in arrays of the usual length. */
    static final Supplier<List<double[]>> ARRAYS = arrays(ARRAY_LENGTH);

    private StreamWorkloads() {}

    static List<Workload> headline() {
        return List.of(
                scoreAndBins("score-bins", ARRAYS)
                        .add(Entrant.peer("C", () -> new OnC()).needing(NativePeer.C))
                        .extra(LOOP_ON_ONE_THREAD, () -> oneThread(ARRAYS.get(), 1, EvenCounts::countScores))
                        .gpuflux(over(ARRAYS, SCORE_AND_BINS))
                        .add(OnGpuflux.ONLY_OPENCL
                                .with("unfused", gpu -> gpu)
                                .entrant(over(ARRAYS, UNFUSED))
                                .onRequest()),
                new Workload("floats", () -> VALUES, Digests::array, 1e-6)
                        .baseline(LOOP, () -> AllCores.map(Data.floatArrays(), StreamWorkloads::features))
                        .gpuflux(() -> {
                            List<float[]> arrays = Data.floatArrays();
                            return Job.of(gpu -> Flux.fromIterable(arrays)
                                    .transform(gpu.floats().fusedMap(Data::feature)));
                        }),
                summarising("bins")
                        .baseline(LOOP, () -> allCores(ARRAYS.get(), RAW_UPPER, EvenCounts::countWithSummary))
                        .extra(
                                LOOP_ON_ONE_THREAD,
                                () -> oneThread(ARRAYS.get(), RAW_UPPER, EvenCounts::countWithSummary))
                        .gpuflux(over(ARRAYS, BINS)),
                exponential("exponential")
                        .baseline("DDSketch", () -> Sketches.ddSketch(ARRAYS.get()))
                        .extra("OpenTelemetry SDK, one thread", () -> Sketches.openTelemetry(ARRAYS.get()))
                        .gpuflux(over(ARRAYS, EXPONENTIAL)),
                new Workload("score-arrays", () -> VALUES, Digests::array, 1e-12)
                        .baseline(LOOP, () -> AllCores.map(ARRAYS.get(), StreamWorkloads::scores))
                        .add(Entrant.peer("Aparapi", () -> OnAparapi.scores(ARRAYS.get()))
                                .in(SetUp.OPENCL)
                                .onRequest())
                        .gpuflux(over(ARRAYS, SCORE)));
    }

    /** Data that leaves a fast path, or that makes every count wait for the one before. Compare with the usual data. */
    static List<Workload> cliffs() {
        List<Workload> cliffs = new ArrayList<>();
        BiConsumer<String, DoubleUnaryOperator> add = (kind, change) -> {
            Supplier<List<double[]>> arrays = () -> Data.changed(ARRAYS.get(), change);
            cliffs.add(scoreAndBins("cliff-score-bins-" + kind, arrays).gpuflux(over(arrays, SCORE_AND_BINS)));
            cliffs.add(counting("cliff-bins-" + kind, VALUES)
                    .baseline(LOOP, () -> allCores(arrays.get(), RAW_UPPER, EvenCounts::countWithSummary))
                    .gpuflux(over(arrays, BINS)));
        };
        Random signs = new Random(4);
        add.accept("nans", x -> Double.NaN);
        add.accept("zeros", x -> 0);
        add.accept("negatives", x -> -x);
        add.accept("half-negative", x -> signs.nextBoolean() ? x : -x);
        add.accept("one-value", x -> 21);
        return cliffs;
    }

    /** The same work in arrays of 16 values, against the same loops inside Reactor. */
    static List<Workload> smallArrays() {
        Supplier<List<double[]>> small = arrays(SMALL);
        return List.of(
                counting("small-score-bins", VALUES)
                        .baseline(
                                LOOP_IN_MAP, () -> inMap(small.get(), () -> new EvenCounts(1), EvenCounts::countScores))
                        .gpuflux(over(small, SCORE_AND_BINS)),
                new Workload("small-score-arrays", () -> VALUES, Digests::array, 1e-12)
                        .baseline(LOOP_IN_MAP, () -> {
                            Flux<double[]> flux = Flux.fromIterable(small.get());
                            return results -> flux.map(StreamWorkloads::scores)
                                    .doOnNext(results)
                                    .blockLast();
                        })
                        .gpuflux(over(small, SCORE)),
                summarising("small-bins")
                        .baseline(
                                LOOP_IN_MAP,
                                () -> inMap(small.get(), () -> new EvenCounts(RAW_UPPER), EvenCounts::countWithSummary))
                        .gpuflux(over(small, BINS)),
                sketching("small-exponential")
                        .baseline(
                                "HdrHistogram in map, one thread",
                                () -> inMap(small.get(), Sketches::newHdr, Sketches::record))
                        .gpuflux(over(small, EXPONENTIAL)));
    }

    /** A whole subscription for one array: where a device or a second core starts to win. */
    static List<Workload> sizes() {
        return IntStream.of(4, 8, 12, 14, 16, 18, 22)
                .mapToObj(power -> {
                    Supplier<List<double[]>> array = () -> Data.arrays(1 << power, 1 << power);
                    return counting("size-2^" + power, 1 << power)
                            .baseline(LOOP_ON_ONE_THREAD, () -> oneThread(array.get(), 1, EvenCounts::countScores))
                            .gpuflux(over(array, SCORE_AND_BINS));
                })
                .toList();
    }

    /** A long stream in arrays of other lengths than the usual and the small ones. */
    static List<Workload> lengths() {
        return IntStream.of(8, 22)
                .mapToObj(power -> scoreAndBins("length-2^" + power, arrays(1 << power))
                        .gpuflux(over(arrays(1 << power), SCORE_AND_BINS)))
                .toList();
    }

    static Workload scoreAndBins(String name, Supplier<List<double[]>> arrays) {
        return counting(name, VALUES).baseline(LOOP, () -> allCores(arrays.get(), 1, EvenCounts::countScores));
    }

    static Workload exponential(String name) {
        return sketching(name).baseline("HdrHistogram", () -> Sketches.hdr(ARRAYS.get()));
    }

    static Supplier<Job> over(Supplier<List<double[]>> data, OverArrays pipeline) {
        return () -> {
            List<double[]> arrays = data.get();
            return Job.of(gpu -> pipeline.apply(Flux.fromIterable(arrays), gpu));
        };
    }

    static Workload counting(String name, int values) {
        return new Workload(name, () -> values, Digests::counts, COUNT_TOLERANCE);
    }

    private static Workload summarising(String name) {
        return new Workload(name, () -> VALUES, Digests::countsAndSummary, COUNT_TOLERANCE);
    }

    static Workload sketching(String name) {
        return new Workload(name, () -> VALUES, Digests::quantiles, QUANTILE_TOLERANCE);
    }

    private static Supplier<List<double[]>> arrays(int length) {
        return () -> Data.arrays(VALUES, Math.min(length, VALUES));
    }

    private static double[] scores(double[] array) {
        double[] scores = new double[array.length];
        for (int i = 0; i < array.length; i++) {
            scores[i] = Data.score(array[i]);
        }
        return scores;
    }

    private static float[] features(float[] array) {
        float[] features = new float[array.length];
        for (int i = 0; i < array.length; i++) {
            features[i] = Data.feature(array[i]);
        }
        return features;
    }

    private static Contender oneThread(List<double[]> arrays, double upper, BiConsumer<EvenCounts, double[]> add) {
        return results -> {
            EvenCounts counts = new EvenCounts(upper);
            arrays.forEach(array -> add.accept(counts, array));
            results.accept(counts);
        };
    }

    private static Contender allCores(List<double[]> arrays, double upper, BiConsumer<EvenCounts, double[]> add) {
        return AllCores.fold(arrays, () -> new EvenCounts(upper), add, EvenCounts::merge);
    }

    private static <S> Contender inMap(List<double[]> arrays, Supplier<S> start, BiFunction<S, double[], S> add) {
        Flux<double[]> flux = Flux.fromIterable(arrays);
        return results -> {
            S state = start.get();
            results.accept(flux.map(array -> add.apply(state, array)).blockLast());
        };
    }
}
