package io.gpuflux.conformance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.gpuflux.GpuOperators;
import io.gpuflux.SampleOperators;
import io.gpuflux.function.DoubleMap;
import io.gpuflux.histogram.Bins;
import io.gpuflux.histogram.Checkpoint;
import io.gpuflux.histogram.KeyedHistograms;
import io.gpuflux.histogram.Samples;
import io.gpuflux.histogram.Window;
import io.gpuflux.histogram.Windowed;
import io.gpuflux.testing.OnEveryTarget;
import io.gpuflux.testing.Target;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Sinks;
import reactor.test.StepVerifier;
import reactor.test.scheduler.VirtualTimeScheduler;

class PartialHistogramsTest {
    private static final Bins BINS = Bins.even(0, 100, 100);
    private static final Duration SECOND = Duration.ofSeconds(1);
    private static final Duration PATIENCE = Duration.ofSeconds(90);
    private static final Window NEVER = Window.count(Long.MAX_VALUE);
    private static final DoubleMap MAP = x -> 99 / (int) x;

    private record Item(String key, long time, double value) {}

    private record Cell(Instant start, String key, int bucket) {}

    @OnEveryTarget
    void eachCheckpointHoldsExactlyTheBlocksItCovers(Target target) {
        Random random = new Random(1);
        List<Item> items = items(random, 6000);
        List<Samples<String>> blocks = new ArrayList<>();
        List<Long> blockEnds = new ArrayList<>();
        for (int from = 0; from < items.size(); ) {
            int to = Math.min(items.size(), from + new int[] {0, 1, 7, 60, 700}[random.nextInt(5)]);
            blocks.add(block(items.subList(from, to)));
            blockEnds.add((long) to);
            from = to;
        }
        SampleOperators gpu =
                target.operators().batching(256, Duration.ofMillis(1)).samples();
        for (Window checkpoints : List.of(Window.count(1), Window.count(300), Window.time(Duration.ofMillis(1)))) {
            for (int maxSeries : new int[] {1, 30, 1000}) {
                List<Checkpoint<String>> all = run(Flux.fromIterable(blocks)
                        .transform(gpu.fusedMap(MAP))
                        .transform(gpu.partialHistograms(BINS, SECOND, checkpoints, maxSeries)));

                assertExact(all, items);
                assertThat(covered(all)).isSubsetOf(blockEnds);
            }
        }
    }

    @OnEveryTarget
    void countCheckpointsComeAfterSoManyItems(Target target) {
        List<Item> items = items(new Random(2), 1000);

        List<Checkpoint<String>> all = run(packed(target, items, Window.count(300), 1000));

        assertThat(covered(all)).containsExactly(300L, 600L, 900L, 1000L);
        assertExact(all, items);
    }

    @OnEveryTarget
    void wildTimesBringCheckpointsEarly(Target target) {
        List<Item> items = LongStream.concat(
                        LongStream.of(Long.MIN_VALUE, Long.MAX_VALUE, Long.MIN_VALUE + 1000, -1, 0, -1000, -1001),
                        new Random(3).longs(500))
                .mapToObj(time -> new Item("a", time, 3))
                .toList();

        List<Checkpoint<String>> all = run(packed(target, items, NEVER, 50));

        assertThat(all).hasSize(11).allMatch(checkpoint -> checkpoint.windows().size() <= 50);
        assertExact(all, items);
    }

    @OnEveryTarget
    void keysPastTheLimitKeepTheirOwnHistograms(Target target) {
        List<Item> items =
                IntStream.range(0, 25).mapToObj(i -> new Item("k" + i, 0, 1)).toList();

        List<Checkpoint<String>> all = run(packed(target, items, NEVER, 10));

        assertThat(covered(all)).containsExactly(10L, 20L, 25L);
        assertExact(all, items);
    }

    @OnEveryTarget
    void theClockBringsACheckpointWhileTheSourceIsQuiet(Target target) {
        SampleOperators gpu = target.operators().samples();
        Sinks.Many<Samples<String>> source = Sinks.many().unicast().onBackpressureBuffer();
        Samples<String> three = block(items(new Random(4), 3));
        // Time stands still until both blocks are in, and the second minute passes with no sample.
        Runnable minute = () -> VirtualTimeScheduler.get().advanceTimeBy(Duration.ofMinutes(1));

        StepVerifier.withVirtualTime(() -> source.asFlux()
                        .transform(gpu.fusedMap(MAP))
                        .transform(gpu.partialHistograms(BINS, SECOND, Window.time(Duration.ofMinutes(1))))
                        .map(Checkpoint::covered))
                .then(() -> source.tryEmitNext(three).orThrow())
                .then(() -> source.tryEmitNext(three).orThrow())
                .then(minute)
                .expectNext(6L)
                .then(minute)
                .then(() -> source.tryEmitNext(three).orThrow())
                .then(() -> source.tryEmitComplete().orThrow())
                .expectNext(9L)
                .verifyComplete();
    }

    @OnEveryTarget
    void aFailureComesAfterTheEarlierElementsAndCoversNothingOfItsOwn(Target target) {
        List<Item> items = new ArrayList<>(items(new Random(5), 700));
        items.set(650, new Item("a", 0, 0));
        SampleOperators gpu =
                target.operators().batching(256, Duration.ofMillis(1)).samples();

        StepVerifier.create(Flux.just(block(items.subList(0, 40)), block(items.subList(40, 700)))
                        .transform(gpu.fusedMap(MAP))
                        .transform(gpu.partialHistograms(BINS, SECOND, Window.count(100))))
                .assertNext(checkpoint -> assertExact(List.of(checkpoint), items.subList(0, 40)))
                .verifyError(ArithmeticException.class);
        StepVerifier.create(packed(target, items, NEVER, 1000))
                .assertNext(checkpoint -> assertExact(List.of(checkpoint), items.subList(0, 650)))
                .verifyError(ArithmeticException.class);
    }

    @Test
    void mapsFuseIn() {
        try (var scheduler = Target.JVM.builder().build()) {
            SampleOperators gpu = GpuOperators.on(scheduler).samples();

            run(Flux.just(block(items(new Random(6), 10)))
                    .transform(gpu.fusedMap(MAP))
                    .transform(gpu.partialHistograms(BINS, SECOND, NEVER)));

            assertThat(scheduler.stats().jvmBatches()).isEqualTo(1);
        }
    }

    @Test
    void refusesWhatWouldCountASampleTwice() {
        SampleOperators gpu = Target.JVM.operators().samples();
        for (Window window : List.of(
                Window.count(5).cumulative(),
                Window.time(SECOND).cumulative(),
                Window.time(SECOND.multipliedBy(2), SECOND))) {
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> gpu.partialHistograms(BINS, SECOND, window))
                    .withMessageContaining("neither sliding nor cumulative");
        }
        assertThatIllegalArgumentException()
                .isThrownBy(() -> gpu.partialHistograms(BINS, SECOND, NEVER, 0))
                .withMessageContaining("maxSeries");
        assertThatIllegalArgumentException().isThrownBy(() -> gpu.partialHistograms(BINS, Duration.ZERO, NEVER));
    }

    private static Flux<Checkpoint<String>> packed(Target target, List<Item> items, Window checkpoints, int maxSeries) {
        SampleOperators gpu = target.operators().samples();
        return Flux.fromIterable(items)
                .transform(gpu.<Item, String>pack(Item::key, Item::time, Item::value))
                .transform(gpu.fusedMap(MAP))
                .transform(gpu.partialHistograms(BINS, SECOND, checkpoints, maxSeries));
    }

    private static void assertExact(List<Checkpoint<String>> checkpoints, List<Item> items) {
        int from = 0;
        for (Checkpoint<String> checkpoint : checkpoints) {
            int to = (int) checkpoint.covered();
            assertThat(to).isGreaterThan(from);
            assertThat(cells(checkpoint)).isEqualTo(plainLoop(items.subList(from, to)));
            from = to;
        }
        assertThat(from).isEqualTo(items.size());
    }

    private static Map<Cell, Long> cells(Checkpoint<String> checkpoint) {
        assertThat(checkpoint.windows().stream().map(Windowed::start).toList()).isSorted();
        Map<Cell, Long> cells = new HashMap<>();
        for (Windowed<KeyedHistograms<String>> window : checkpoint.windows()) {
            assertThat(window.end()).isEqualTo(window.start().plus(SECOND));
            assertThat(window.late() + window.value().other().total()).isZero();
            window.value()
                    .byKey()
                    .forEach((key, histogram) -> histogram.buckets().stream()
                            .filter(bucket -> bucket.count() > 0)
                            .forEach(bucket ->
                                    cells.put(new Cell(window.start(), key, bucket.index()), bucket.count())));
        }
        return cells;
    }

    private static Map<Cell, Long> plainLoop(List<Item> items) {
        Map<Cell, Long> cells = new HashMap<>();
        for (Item item : items) {
            Instant start = Instant.ofEpochSecond(Math.floorDiv(item.time(), 1000));
            cells.merge(new Cell(start, item.key(), 99 / (int) item.value()), 1L, Long::sum);
        }
        return cells;
    }

    private static List<Item> items(Random random, int count) {
        return IntStream.range(0, count)
                .mapToObj(i -> new Item("k" + random.nextInt(5), random.nextInt(-5000, 5000), random.nextInt(1, 30)))
                .toList();
    }

    private static Samples<String> block(List<Item> items) {
        return Samples.of(
                items.stream().map(Item::key).toArray(String[]::new),
                items.stream().mapToLong(Item::time).toArray(),
                items.stream().mapToDouble(Item::value).toArray());
    }

    private static List<Checkpoint<String>> run(Flux<Checkpoint<String>> checkpoints) {
        return checkpoints.collectList().block(PATIENCE);
    }

    private static List<Long> covered(List<Checkpoint<String>> checkpoints) {
        return checkpoints.stream().map(Checkpoint::covered).toList();
    }
}
