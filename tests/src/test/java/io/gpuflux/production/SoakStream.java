package io.gpuflux.production;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuflux.DoubleOperators;
import io.gpuflux.GpuOperators;
import io.gpuflux.ItemOperators;
import io.gpuflux.Live;
import io.gpuflux.histogram.Bins;
import io.gpuflux.histogram.Histogram;
import io.gpuflux.histogram.Window;
import io.gpuflux.measure.Measure;
import io.gpuflux.measure.Measurements;
import io.gpuflux.measure.Stats;
import io.gpuflux.scheduler.GpuScheduler;
import io.gpuflux.sparse.SparseMatrix;
import java.time.Duration;
import java.util.Arrays;
import java.util.Random;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.ToLongFunction;
import java.util.stream.LongStream;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** One random pipeline with one random subscriber. Every pipeline is brought down to a count of values, and checked. */
final class SoakStream {
    record Item(int index, double value) {}

    record Level(double sum) {}

    /** The error that some sources end with. */
    static final class SourceFailure extends ArithmeticException {
        private static final long serialVersionUID = 1;

        final transient GpuScheduler scheduler;

        SourceFailure(GpuScheduler scheduler) {
            this.scheduler = scheduler;
        }
    }

    private final GpuScheduler scheduler;
    private final Random random;
    private final GpuOperators gpu;
    private final int arrays;
    private final int length;

    SoakStream(GpuScheduler scheduler, long seed) {
        this.scheduler = scheduler;
        random = new Random(seed);
        gpu = GpuOperators.on(scheduler).batching(1 << random.nextInt(11, 18), Duration.ofMillis(random.nextInt(3)));
        arrays = random.nextInt(1, 12);
        length = random.nextInt(2, 1 << random.nextInt(2, 16));
    }

    Mono<?> run() {
        Flux<double[]> source = Flux.range(0, arrays).map(index -> new double[length]);
        Duration moment = Duration.ofMillis(random.nextInt(1, 10));
        return switch (random.nextInt(6)) {
            case 0 -> counted(pipeline(source));
            case 1 ->
                counted(pipeline(source).concatMap(count -> Mono.just(count).delayElement(moment), 0));
            case 2 -> pipeline(source.repeat()).take(moment).then();
            case 3 ->
                // Stalls after its first result, and then leaves.
                pipeline(source.repeat())
                        .concatMap(count -> Mono.never(), 0)
                        .take(moment)
                        .then();
            case 4 ->
                counted(pipeline(source.concatWith(Mono.error(new SourceFailure(scheduler))))
                        .onErrorComplete(ArithmeticException.class));
            default ->
                Flux.just(new int[] {1, 2}, new int[length])
                        .transform(gpu.ints().fusedMap(x -> 7 / x))
                        .onErrorComplete(ArithmeticException.class)
                        .single();
        };
    }

    private Mono<Long> counted(Flux<Long> counts) {
        return counts.reduce(0L, Long::sum).doOnNext(total -> assertThat(total).isEqualTo((long) arrays * length));
    }

    /** Counts what is selected, as far as the tap has seen it. */
    private Flux<Long> tappedAndSelected(Flux<double[]> zeros, double offset) {
        DoubleOperators doubles = gpu.doubles();
        AtomicLong seen = new AtomicLong();
        return zeros.transform(doubles.tap(doubles.statsOfEach(), stats -> seen.addAndGet(stats.count())))
                .transform(doubles.select((x, i) -> x <= offset))
                .map(selection -> Math.min(seen.get(), selection.indexes().length));
    }

    /** Each result replaces the table and the matrix, with equal ones. */
    private Flux<Long> live(Flux<double[]> zeros, double[] table) {
        Live<double[]> weights = Live.of(table);
        Live<SparseMatrix> matrix = Live.of(Workload.neighbours(length));
        return zeros.transform(gpu.doubles().fusedMap(x -> weights.get()[(int) x]))
                .transform(gpu.doubles().spmv(matrix))
                .doOnNext(sums -> {
                    weights.set(table.clone());
                    matrix.set(Workload.neighbours(length));
                })
                .map(sums ->
                        Arrays.stream(sums).filter(sum -> sum == 2 * table[0]).count());
    }

    private Flux<Long> measured(Flux<Item> items, double offset) {
        Measure<Item, Long> low = Measure.count(item -> item.value() <= offset);
        Measure<Item, Stats> stats = Measure.stats(item -> item.index() + offset);
        Measure<Item, Histogram> spread = Measure.histogram(item -> item.index(), Bins.exponential(2));
        ToLongFunction<Measurements> least = all -> Math.min(
                all.get(low), Math.min(all.get(stats).count(), all.get(spread).total()));
        ItemOperators<Item> operators = gpu.items(Item.class);
        return random.nextBoolean()
                ? items.transform(operators.measure(Window.time(Duration.ofMillis(2)), low, stats, spread))
                        .map(window -> least.applyAsLong(window.value()))
                : items.transform(operators
                                .byKey(item -> item.index() % 50)
                                .measure(Window.count(5000), low, stats, spread))
                        .map(window -> window.value().byKey().values().stream()
                                .mapToLong(least)
                                .sum());
    }

    /** A subscriber that dawdles over each item would take minutes. A buffer would drop its counts on the source's error. */
    private static Flux<Long> inThousands(Flux<Long> counts) {
        return counts.onErrorComplete(ArithmeticException.class)
                .buffer(5000)
                .map(some -> some.stream().mapToLong(Long::longValue).sum());
    }

    private static Flux<Item> items(Flux<double[]> zeros) {
        return zeros.concatMapDelayError(
                array -> Flux.range(0, array.length).map(index -> new Item(index, array[index])), 1);
    }

    private Flux<Long> pipeline(Flux<double[]> zeros) {
        double offset = random.nextDouble();
        double[] table = random.doubles(random.nextInt(1, 1000)).toArray();
        double expected = table[0] + offset;
        return switch (random.nextInt(11)) {
            case 0 ->
                zeros.transform(gpu.doubles().fusedMap(x -> table[(int) x] + offset))
                        .map(array -> Arrays.stream(array)
                                .filter(value -> value == expected)
                                .count());
            case 1 ->
                Workload.windows(gpu, Workload.neighbours(length), zeros)
                        .map(counts -> LongStream.of(counts).sum());
            case 2 ->
                zeros.transform(gpu.doubles().histogram(Bins.even(-offset, 1, 16), Window.time(Duration.ofMillis(2))))
                        .map(window -> window.value().total());
            case 3 ->
                zeros.transform(gpu.doubles()
                                .fusedScan(new Level(offset), (level, x) -> new Level(level.sum() + 1), Level::sum))
                        .map(array -> Arrays.stream(array)
                                .filter(sum -> sum == array[0] && sum >= 1)
                                .count());
            case 4 -> tappedAndSelected(zeros, offset);
            case 5 -> live(zeros, table);
            case 6 ->
                items(zeros)
                        .transform(gpu.items(Item.class).filter(item -> item.value() < 1 + offset))
                        .transform(gpu.items(Item.class).fusedMap(item -> item.value() + table[0], (item, sum) -> sum))
                        .map(sum -> sum == table[0] ? 1L : 0L)
                        .transform(SoakStream::inThousands);
            case 7 ->
                items(zeros)
                        .transform(gpu.items(Item.class)
                                .mapVectors(
                                        item -> new double[] {item.index(), 1},
                                        gpu.doubles().spmv(Workload.neighbours(2)),
                                        (item, sums) -> sums[0] == item.index() + 1 ? 1L : 0L))
                        .transform(SoakStream::inThousands);
            case 8, 9 -> measured(items(zeros), offset);
            default ->
                zeros.concatMapDelayError(array -> Flux.range(0, array.length), 1)
                        .transform(gpu.samples().pack(item -> item % 50, item -> item, item -> item + offset))
                        .transform(gpu.samples().histogram(Bins.exponential(3), Window.count(5000)))
                        .map(window -> window.value().byKey().values().stream()
                                .mapToLong(Histogram::total)
                                .sum());
        };
    }
}
