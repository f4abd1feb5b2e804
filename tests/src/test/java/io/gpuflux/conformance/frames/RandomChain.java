package io.gpuflux.conformance.frames;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuflux.DoubleOperators;
import io.gpuflux.GpuOperators;
import io.gpuflux.Live;
import io.gpuflux.Selection;
import io.gpuflux.function.DoubleIndexedMap;
import io.gpuflux.function.DoubleScanOutput;
import io.gpuflux.function.DoubleScanStep;
import io.gpuflux.histogram.Bins;
import io.gpuflux.histogram.Window;
import io.gpuflux.measure.Stats;
import io.gpuflux.sparse.SparseMatrix;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.DoubleSummaryStatistics;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * A seeded chain of casts, maps, scans, products, taps and selections, whose live values are set between frames, and the
 * same as a plain loop. Results are compared as text, which shows all their bits. It is for one run at a time.
 */
public final class RandomChain {
    private static final Duration PATIENCE = Duration.ofMinutes(2);
    private static final int[] LENGTHS = {1, 2, 5, 16, 33, 70, 600};
    private static final String MAIN = "main";

    record Smooth(double mean, float spread, int count) {}

    record Change(double last, double change, boolean started) {}

    /** One operator, and a way to make its plain twin with a new state. */
    private record Link(
            BiFunction<Flux<double[]>, DoubleOperators, Flux<double[]>> fused,
            Supplier<UnaryOperator<double[]>> plain) {}

    private final long seed;
    private final Random random;
    private final List<short[]> frames = new ArrayList<>();
    private final List<Link> links = new ArrayList<>();
    private final List<String> names = new ArrayList<>();

    /** What is set just before each frame. Those of the first frame also undo the run before. */
    private final Map<Integer, List<Runnable>> sets = new HashMap<>();

    /** The results of the run in progress: the main ones, and each tap's. */
    private final Map<String, List<String>> results = Collections.synchronizedMap(new TreeMap<>());

    /** What the plain loop emits at its end, even after a failure. */
    private final List<Runnable> openWindows = new ArrayList<>();

    private final int ending;
    private final Live<Double> limit;
    private int length;
    private int runs = 1;
    private boolean tapped;

    public RandomChain(long seed) {
        this.seed = seed;
        // The first numbers of neighbouring seeds are alike.
        random = new Random(new Random(seed).nextLong());
        length = LENGTHS[random.nextInt(LENGTHS.length)];
        for (int frame = random.nextInt(5, 40); frame > 0; frame--) {
            short[] values = new short[length];
            for (int i = 0; i < length; i++) {
                values[i] = (short) random.nextInt(-300, 300);
            }
            frames.add(values);
        }
        for (int count = random.nextInt(2, 7); count > 0; count--) {
            addLink();
        }
        ending = random.nextInt(3);
        limit = live(() -> 100 * random.nextGaussian());
    }

    /** Runs it with random batching, demand and buffers, and requires the plain loop's results. */
    public void verify(GpuOperators operators) {
        Map<String, List<String>> expected = recorded(this::loop);
        int batch = 1 + random.nextInt(frames.get(0).length * (random.nextBoolean() ? 1 : 12));
        GpuOperators batched = operators.batching(batch, Duration.ofMillis(random.nextInt(2)));
        Flux<String> main = assemble(random.nextInt(4) == 0 ? batched.inlineSmallBatches() : batched);

        assertThat(GpuOperators.explain(main).segments()).as("runs of %s", this).hasSize(runs);
        Map<String, List<String>> actual = recorded(() -> main.limitRate(random.nextInt(1, 9))
                .onErrorResume(ArithmeticException.class, thrown -> Mono.just(thrown.toString()))
                .doOnNext(result -> record(MAIN, result))
                .blockLast(PATIENCE));
        assertThat(actual).as("%s in batches of %d", this, batch).isEqualTo(expected);
    }

    /** Whether it has state, and a live value that changes in the middle of the stream. */
    public boolean hasScanAndSets() {
        return (names.contains("smooth") || names.contains("change")) && sets.size() > 1;
    }

    @Override
    public String toString() {
        return "seed " + seed + ": " + names;
    }

    private void addLink() {
        switch (random.nextInt(9)) {
            case 0 -> addGains();
            case 1, 2 -> add("smooth", smooth());
            case 3 -> add("change", change());
            case 4 -> addMatrix();
            case 5 -> addStatsOfEach(random.nextBoolean() ? smooth() : map((x, i) -> x + i));
            case 6 -> addWindows();
            case 7 -> addWholeStats();
            default -> addFailure();
        }
    }

    private void add(String name, Link link) {
        names.add(name);
        links.add(link);
    }

    /** A set reaches a later run at no known frame, so there the value stays as it is. */
    private <T> Live<T> live(Supplier<T> values) {
        Live<T> live = Live.of(values.get());
        for (int frame = 0; frame < frames.size() && runs == 1; frame += random.nextInt(1, 15)) {
            T value = values.get();
            sets.computeIfAbsent(frame, first -> new ArrayList<>()).add(() -> live.set(value));
        }
        return live;
    }

    private void addGains() {
        int channels = length;
        Live<double[]> gains =
                live(() -> random.doubles(channels + random.nextInt(2), -2, 2).toArray());
        add("gains", map((x, i) -> x * gains.get()[i]));
    }

    /** It fails at about one frame in fifty, in a channel that depends on all that came before. */
    private void addFailure() {
        // After a boundary, the first run's taps would go on past the failure.
        if (runs == 1 && !tapped) {
            int channels = length;
            Live<Integer> odds = live(() -> channels * random.nextInt(30, 70));
            add("failure", map((x, i) -> x + 1 / Math.min(1, Math.floorMod(Double.hashCode(x + i + 0.1), odds.get()))));
        }
    }

    private static Link map(DoubleIndexedMap function) {
        return new Link(
                (flux, gpu) -> flux.transform(gpu.fusedMapIndexed(function)),
                () -> frame -> IntStream.range(0, frame.length)
                        .mapToDouble(i -> function.apply(frame[i], i))
                        .toArray());
    }

    private Link smooth() {
        Live<Double> rate = live(random::nextDouble);
        return scan(
                new Smooth(random.nextDouble(), 1, 0),
                (s, x) -> new Smooth(
                        s.mean + rate.get() * (x - s.mean), (float) Math.abs(x - s.mean) + s.spread / 2, s.count + 1),
                s -> s.count % 3 == 0 ? s.mean : s.spread * rate.get());
    }

    private static Link change() {
        return scan(new Change(0, 0, false), (s, x) -> new Change(x, s.started ? x - s.last : 0, true), Change::change);
    }

    private static <S extends Record> Link scan(S initial, DoubleScanStep<S> step, DoubleScanOutput<S> output) {
        return new Link((flux, gpu) -> flux.transform(gpu.fusedScan(initial, step, output)), () -> {
            Map<Integer, S> states = new HashMap<>();
            return frame -> IntStream.range(0, frame.length)
                    .mapToDouble(i -> output.apply(
                            states.compute(i, (key, state) -> step.apply(state == null ? initial : state, frame[i]))))
                    .toArray();
        });
    }

    /** A row has two entries, so its sum is the same in any order. */
    private void addMatrix() {
        runs += tapped ? 1 : 0;
        tapped = false;
        int width = length;
        int rows = LENGTHS[random.nextInt(LENGTHS.length - 1)];
        Map<SparseMatrix, double[]> weights = new IdentityHashMap<>();
        Live<SparseMatrix> matrix = live(() -> {
            double[] values =
                    random.doubles(rows * (long) Math.min(2, width), -1, 1).toArray();
            int each = values.length / rows;
            SparseMatrix made = SparseMatrix.coo(
                    rows,
                    width,
                    IntStream.range(0, values.length).map(entry -> entry / each).toArray(),
                    IntStream.range(0, values.length)
                            .map(entry -> entry % width)
                            .toArray(),
                    values);
            weights.put(made, values);
            return made;
        });
        add("spmv", new Link((flux, gpu) -> flux.transform(gpu.spmv(matrix)), () -> frame -> {
            double[] values = weights.get(matrix.get());
            double[] product = new double[rows];
            for (int entry = 0; entry < values.length; entry++) {
                product[entry / (values.length / rows)] += values[entry] * frame[entry % width];
            }
            return product;
        }));
        length = rows;
    }

    private void addStatsOfEach(Link first) {
        String key = "statsOfEach " + links.size();
        addTap(
                key,
                (flux, gpu) -> flux.transform(gpu.tap(
                        branch -> first.fused.apply(branch, gpu).transform(gpu.statsOfEach()),
                        stats -> record(key, text(stats)))),
                () -> {
                    UnaryOperator<double[]> before = first.plain.get();
                    return frame ->
                            record(key, text(Arrays.stream(before.apply(frame)).summaryStatistics()));
                });
    }

    private void addWholeStats() {
        String key = "stats " + links.size();
        addTap(key, (flux, gpu) -> flux.transform(gpu.tap(gpu.stats(), stats -> record(key, text(stats)))), () -> {
            DoubleSummaryStatistics all = new DoubleSummaryStatistics();
            int[] left = {frames.size()};
            return frame -> {
                Arrays.stream(frame).forEach(all);
                if (--left[0] == 0) {
                    record(key, text(all));
                }
            };
        });
    }

    private void addWindows() {
        String key = "histogram " + links.size();
        int size = random.nextInt(1, 4 * length + 1);
        addTap(
                key,
                (flux, gpu) -> flux.transform(gpu.tap(
                        gpu.histogram(Bins.even(0, 64, 4), Window.count(size)),
                        window -> record(key, Arrays.toString(window.value().counts())))),
                () -> {
                    long[] counts = new long[4];
                    long[] seen = {0};
                    openWindows.add(() -> {
                        if (seen[0] % size != 0) {
                            record(key, Arrays.toString(counts));
                        }
                    });
                    return frame -> Arrays.stream(frame).forEach(x -> {
                        if (x >= 0 && x < 64) {
                            counts[(int) (x / 16)]++;
                        }
                        if (++seen[0] % size == 0) {
                            record(key, Arrays.toString(counts));
                            Arrays.fill(counts, 0);
                        }
                    });
                });
    }

    private void addTap(
            String name,
            BiFunction<Flux<double[]>, DoubleOperators, Flux<double[]>> fused,
            Supplier<Consumer<double[]>> plain) {
        tapped = true;
        add(name, new Link(fused, () -> {
            Consumer<double[]> side = plain.get();
            return frame -> {
                side.accept(frame);
                return frame;
            };
        }));
    }

    private Flux<String> assemble(GpuOperators operators) {
        DoubleOperators gpu = operators.doubles();
        Flux<short[]> source = random.nextBoolean()
                ? Flux.range(0, frames.size()).doOnNext(this::set).map(frames::get)
                : buffers().transform(operators.shorts().decode(ByteOrder.BIG_ENDIAN, frames.get(0).length));
        Flux<double[]> flux = source.transform(operators.shorts().toDoubles());
        for (Link link : links) {
            flux = link.fused.apply(flux, gpu);
        }
        Live<Double> threshold = limit;
        return switch (ending) {
            case 0 -> flux.map(Arrays::toString);
            case 1 -> flux.transform(gpu.filter(x -> x > threshold.get())).map(Arrays::toString);
            default ->
                flux.transform(gpu.select((x, i) -> x + i > threshold.get())).map(RandomChain::text);
        };
    }

    /** Cuts the frames' bytes anywhere, but so that no buffer holds the ends of two frames with a set between them. */
    private Flux<ByteBuffer> buffers() {
        int frameBytes = frames.get(0).length * Short.BYTES;
        ByteBuffer all = ByteBuffer.allocate(frames.size() * frameBytes);
        TreeMap<Integer, Integer> cuts = new TreeMap<>(Map.of(all.limit(), -1));
        for (int frame = 0; frame < frames.size(); frame++) {
            all.asShortBuffer().put(frame * frames.get(0).length, frames.get(frame));
            cuts.putIfAbsent(random.nextInt(all.limit()), -1);
        }
        sets.keySet().forEach(frame -> cuts.put(frame * frameBytes + random.nextInt(frameBytes), frame));
        cuts.putIfAbsent(0, -1);
        return Flux.fromIterable(cuts.headMap(all.limit()).entrySet()).map(cut -> {
            set(cut.getValue());
            return all.slice(cut.getKey(), cuts.higherKey(cut.getKey()) - cut.getKey());
        });
    }

    private void loop() {
        openWindows.clear();
        List<UnaryOperator<double[]>> steps =
                links.stream().map(link -> link.plain.get()).toList();
        try {
            for (int frame = 0; frame < frames.size(); frame++) {
                set(frame);
                short[] raw = frames.get(frame);
                double[] values =
                        IntStream.range(0, raw.length).mapToDouble(i -> raw[i]).toArray();
                for (UnaryOperator<double[]> step : steps) {
                    values = step.apply(values);
                }
                record(MAIN, ended(values));
            }
        } catch (ArithmeticException thrown) {
            record(MAIN, new ArithmeticException("/ by zero").toString());
        }
        openWindows.forEach(Runnable::run);
    }

    private String ended(double[] values) {
        int[] kept = IntStream.range(0, values.length)
                .filter(i -> ending == 0 || (ending == 1 ? values[i] : values[i] + i) > limit.get())
                .toArray();
        String text =
                Arrays.toString(Arrays.stream(kept).mapToDouble(i -> values[i]).toArray());
        return ending == 2 ? Arrays.toString(kept) + text : text;
    }

    private void set(int frame) {
        sets.getOrDefault(frame, List.of()).forEach(Runnable::run);
    }

    private Map<String, List<String>> recorded(Runnable run) {
        results.clear();
        run.run();
        return new TreeMap<>(results);
    }

    private void record(String key, String result) {
        results.computeIfAbsent(key, first -> new ArrayList<>()).add(result);
    }

    private static String text(Selection<double[]> selection) {
        return Arrays.toString(selection.indexes()) + Arrays.toString(selection.values());
    }

    private static String text(Stats stats) {
        return text(stats.count(), stats.min(), stats.max());
    }

    private static String text(DoubleSummaryStatistics stats) {
        return text(stats.getCount(), stats.getMin(), stats.getMax());
    }

    /** Sums may differ by rounding, and a zero's sign is no part of a minimum. */
    private static String text(long count, double min, double max) {
        return count + " from " + (min + 0.0) + " to " + (max + 0.0);
    }
}
