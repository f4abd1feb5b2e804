package io.gpuflux.conformance.frames;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.gpuflux.DoubleOperators;
import io.gpuflux.Explanation;
import io.gpuflux.GpuOperators;
import io.gpuflux.IntOperators;
import io.gpuflux.ItemOperators;
import io.gpuflux.Live;
import io.gpuflux.histogram.Bins;
import io.gpuflux.histogram.Channels;
import io.gpuflux.histogram.Window;
import io.gpuflux.histogram.Windowed;
import io.gpuflux.measure.Stats;
import io.gpuflux.scheduler.SchedulerStats;
import io.gpuflux.sparse.SparseMatrix;
import io.gpuflux.testing.OnEveryOpenClTarget;
import io.gpuflux.testing.OnEveryTarget;
import io.gpuflux.testing.TappedJob;
import io.gpuflux.testing.Target;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;
import reactor.core.scheduler.Schedulers;
import reactor.test.StepVerifier;

/** Side results from the same crossing, and their order among the main ones. */
class TapTest {
    private static final Duration PATIENT = Duration.ofDays(1);
    private static final Bins BINS = Bins.even(0, 16, 16);
    private static final SparseMatrix DOUBLING = SparseMatrix.coo(1, 1, new int[1], new int[1], new double[] {2});

    private final DoubleOperators jvm =
            Target.JVM.operators().batching(1000, PATIENT).doubles();
    private final List<String> events = new CopyOnWriteArrayList<>();

    record Total(int sum) {}

    @OnEveryTarget
    void tapsOfEveryKindEqualPlainLoops(Target target) {
        for (int seed = 0; seed < 30; seed++) {
            new TappedJob(seed, seed % 3 == 0 ? 5 : 3000).verify(target.operators());
        }
    }

    @Tag("oclgrind")
    @OnEveryOpenClTarget
    void allTheirKernelsStayWithinTheirBuffers(Target target) {
        for (int seed = 1; seed <= 2; seed++) {
            new TappedJob(seed, 600).verify(target.operators());
        }
    }

    @OnEveryTarget
    void aTapAlonePassesTheVeryArraysAndOnlyItsResultsComeBack(Target target) {
        GpuOperators gpu = target.operators().batching(20_000, PATIENT);
        short[] sliced = new short[50_000];
        Arrays.fill(sliced, (short) -2);
        List<short[]> arrays = List.of(new short[0], new short[10_000], sliced);
        SchedulerStats before = target.scheduler().stats();

        List<short[]> passed = Flux.fromIterable(arrays)
                .transform(gpu.shorts().tap(gpu.shorts().statsOfEach(), stats -> events.add("" + stats.sum())))
                .collectList()
                .block();

        assertThat(passed.equals(arrays)).isTrue();
        assertThat(events).containsExactly("0.0", "0.0", "-100000.0");
        SchedulerStats after = target.scheduler().stats();
        assertThat(after.bytesToDevice() - before.bytesToDevice()).isLessThan(2 * 60_000 + 1000);
        assertThat(after.bytesFromDevice() - before.bytesFromDevice()).isLessThan(1000);
    }

    @OnEveryTarget
    void aBranchMayGiveArraysKeepStateAndHaveTaps(Target target) {
        IntOperators gpu = target.operators().batching(3, PATIENT).ints();
        Flux<int[]> flux = Flux.just(new int[] {1, 2, 3, 4}, new int[] {5, 6, 7, 8})
                .transform(gpu.tap(
                        branch -> branch.transform(
                                        gpu.fusedScan(new Total(0), (s, x) -> new Total(s.sum + x), Total::sum))
                                .transform(gpu.tap(gpu.stats(), stats -> events.add("sum " + stats.sum())))
                                .transform(gpu.filter(x -> x % 4 == 0)),
                        kept -> events.add(Arrays.toString(kept))))
                .transform(gpu.tap(gpu.select((x, i) -> i == 3), last -> events.add("" + last)))
                .transform(gpu.fusedMap(x -> -x));

        flux.doOnNext(array -> events.add(Arrays.toString(array))).blockLast();

        assertThat(GpuOperators.explain(flux).segments()).hasSize(1);
        assertThat(events)
                .containsExactly(
                        "[4]",
                        "Selection[[3], [4]]",
                        "[-1, -2, -3, -4]",
                        "[8, 12]",
                        "Selection[[3], [8]]",
                        "[-5, -6, -7, -8]",
                        "sum 46.0");
    }

    @OnEveryTarget
    void aTapFusesWithAMatrixBeforeItAndSaysWhyNotWithOneAfter(Target target) {
        DoubleOperators gpu = target.operators().doubles();
        Flux<double[]> flux = arrays(1, 2)
                .transform(gpu.spmv(DOUBLING))
                .transform(gpu.tap(gpu.statsOfEach(), sums("")))
                .transform(gpu.spmv(DOUBLING));

        assertThat(flux.map(array -> array[0]).collectList().block()).containsExactly(4.0, 8.0);
        assertThat(events).containsExactly("2.0", "4.0");
        List<Explanation.Segment> segments = GpuOperators.explain(flux).segments();
        assertThat(segments).hasSize(2);
        assertThat(segments.get(0).operators()).endsWith("tap(statsOfEach)");
        assertThat(segments.get(1).boundary().orElseThrow()).contains("a tap before spmv");
    }

    @Test
    void sideResultsComeOnTheSubscribersThreadAndNeverAfterTheMainOnes() {
        arrays(1, 2, 3)
                .transform(jvm.tap(jvm.stats(), sums("all ")))
                .transform(jvm.tap(jvm.statsOfEach(), sums("each ")))
                .transform(jvm.tap(
                        jvm.stats(Window.count(2)),
                        two -> events.add("two " + two.value().sum() + " " + Schedulers.isInNonBlockingThread())))
                .doOnNext(array -> events.add("main " + array[0]))
                .doOnComplete(() -> events.add("complete"))
                .blockLast();

        assertThat(events)
                .containsExactly(
                        "two 3.0 true",
                        "each 1.0",
                        "main 1.0",
                        "each 2.0",
                        "main 2.0",
                        "each 3.0",
                        "main 3.0",
                        "all 6.0",
                        "two 3.0 true",
                        "complete");
    }

    @Test
    void eachTapHasItsOwnClock() {
        Flux<double[]> source = Flux.just(100, 300, 400)
                .concatMap(pause -> Mono.delay(ofMillis(pause)).thenReturn(new double[] {1}))
                .concatWith(Mono.defer(() -> Mono.delay(ofMillis(750)).then(Mono.empty())));

        StepVerifier.withVirtualTime(() -> source.transform(
                                jvm.tap(jvm.stats(Window.time(ofMillis(300)).keepEmpty()), ends("a")))
                        .transform(jvm.tap(jvm.stats(Window.time(ofMillis(1000), ofMillis(500))), ends("b")))
                        .transform(jvm.stats(Window.time(ofMillis(700))))
                        .doOnNext(ends("main")))
                .thenAwait(ofSeconds(2))
                .expectNextCount(2)
                .expectComplete()
                .verify(ofSeconds(30));

        assertThat(events)
                .containsExactly(
                        "a 300: 1",
                        "b 500: 2",
                        "a 600: 1",
                        "main 700: 2",
                        "a 900: 1",
                        "b 1000: 3",
                        "a 1200: 0",
                        "main 1400: 1",
                        "a 1500: 0",
                        "b 1500: 1");
    }

    @Test
    void tapsFollowItemsAndStandInTheirModels() {
        ItemOperators<Total> items =
                Target.JVM.operators().batching(1000, PATIENT).items(Total.class);
        Flux<Total> source = Flux.just(new Total(1), new Total(2), new Total(4));

        Flux<Double> halves = source.transform(items.filter(total -> total.sum > 1))
                .transform(items.fusedMap(total -> total.sum / 2.0))
                .transform(jvm.tap(jvm.stats(), sums("halves ")))
                .transform(jvm.unpack());
        assertThat(GpuOperators.explain(halves).segments()).hasSize(1);
        assertThat(halves.collectList().block()).containsExactly(1.0, 2.0);

        StepVerifier.withVirtualTime(() -> source.concatWith(
                                source.delaySubscription(ofMillis(1500)).take(1))
                        .transform(items.mapVectors(
                                total -> new double[] {total.sum},
                                jvm.spmv(DOUBLING)
                                        .andThen(jvm.tap(jvm.stats(Window.time(ofSeconds(1))), ends("products"))),
                                (total, product) -> product[0])))
                .thenAwait(ofSeconds(2))
                .expectNext(2.0, 4.0, 8.0, 2.0)
                .expectComplete()
                .verify(ofSeconds(30));
        assertThat(events).containsExactly("halves 3.0", "products 1000: 3", "products 2000: 1");
    }

    @OnEveryTarget
    void aBranchAndASelectionFollowALiveValue(Target target) {
        DoubleOperators gpu = target.operators().batching(1000, PATIENT).doubles();
        Live<Double> limit = Live.of(0.0);

        List<Integer> found = Flux.just(0.5, 1.5, 2.5)
                .doOnNext(limit::set)
                .map(next -> new double[] {1, 2})
                .transform(gpu.tap(gpu.filter(x -> x > limit.get()).andThen(gpu.statsOfEach()), sums("")))
                .transform(gpu.select((x, i) -> x < limit.get()))
                .map(selection -> selection.indexes().length)
                .collectList()
                .block();

        assertThat(found).containsExactly(0, 1, 2);
        assertThat(events).containsExactly("3.0", "2.0", "0.0");
    }

    @Test
    void decodedArraysThatPassThroughAreNotReused() {
        IntOperators gpu = Target.JVM.operators().batching(2, Duration.ZERO).ints();

        List<int[]> arrays = Flux.range(0, 200)
                .map(i -> ByteBuffer.allocate(8).putInt(0, i))
                .transform(gpu.decode(ByteOrder.BIG_ENDIAN))
                .transform(gpu.tap(gpu.stats(), sums("")))
                .collectList()
                .block();

        assertThat(arrays)
                .containsExactlyElementsOf(
                        IntStream.range(0, 200).mapToObj(i -> new int[] {i, 0}).toList());
        assertThat(events).containsExactly("19900.0");
    }

    @OnEveryTarget
    void aBranchThatThrowsFailsTheStreamAfterAllEarlierResults(Target target) {
        IntOperators gpu = target.operators().batching(1000, PATIENT).ints();

        StepVerifier.create(Flux.just(new int[] {3}, new int[] {2}, new int[] {0}, new int[] {1})
                        .transform(gpu.tap(
                                gpu.fusedMap(x -> 6 / x).andThen(gpu.stats(Window.count(9))),
                                open -> events.add("open " + open.value().sum())))
                        .transform(gpu.tap(gpu.stats(), sums("whole ")))
                        .map(array -> array[0]))
                .expectNext(3, 2)
                .verifyError(ArithmeticException.class);

        assertThat(events).containsExactly("open 5.0");
    }

    @Test
    void aConsumerThatThrowsFailsTheStreamAfterTheEarlierArraysAndOpenWindows() {
        Consumer<Stats> picky = stats -> {
            if (stats.sum() == 3) {
                throw new IllegalStateException("three");
            }
        };
        StepVerifier.create(arrays(1, 2, 3, 4)
                        .transform(jvm.tap(jvm.statsOfEach(), picky))
                        .map(array -> array[0]))
                .expectNext(1.0, 2.0)
                .expectErrorMessage("three")
                .verifyThenAssertThat(ofSeconds(30))
                .hasDiscardedElementsSatisfying(held -> assertThat(held).hasSize(2));

        DoubleOperators singly = Target.JVM.operators().batching(1, PATIENT).doubles();
        StepVerifier.create(arrays(1, 5, 3, 4)
                        .transform(singly.tap(singly.statsOfEach(), picky))
                        .transform(singly.stats(Window.count(9)))
                        .map(open -> open.value().sum()))
                .expectNext(6.0)
                .verifyErrorMessage("three");
    }

    @OnJvmAndGpuShape
    void aConsumerThatThrowsCostsNoEarlierArrayOfItsBatch(Target target) {
        DoubleOperators gpu = target.operators().batching(1000, PATIENT).doubles();
        Flux<double[]> input = Flux.just(new double[] {1}, new double[0], new double[] {2, 3}, new double[] {4, 5})
                .concatWith(arrays(6, 7));
        Consumer<Stats> picky =
                stats -> assertThat(stats.max() >= 4).as("picky").isFalse();
        List<Function<Flux<double[]>, Flux<double[]>>> taps = List.of(
                gpu.tap(gpu.statsOfEach(), picky),
                gpu.tap(gpu.stats(Window.count(2)), window -> picky.accept(window.value())),
                gpu.tap(gpu.unpack(), x -> assertThat(x).as("picky").isLessThan(5)),
                gpu.tap(gpu.tap(gpu.statsOfEach(), picky).andThen(gpu.stats()), whole -> events.add("whole")));

        for (Function<Flux<double[]>, Flux<double[]>> tap : taps) {
            Flux<double[]> tapped = input.transform(tap);
            failsAfter(tapped.map(array -> array.length), 1, 0, 2);
            failsAfter(tapped.transform(gpu.unpack()), 1.0, 2.0, 3.0);
            failsAfter(tapped.transform(gpu.select((x, i) -> x > 2)).map(kept -> kept.indexes().length), 0, 0, 1);
            failsAfter(tapped.transform(gpu.statsOfEach()).map(Stats::sum), 1.0, 0.0, 5.0);
            failsAfter(
                    tapped.transform(gpu.stats(Window.count(2)))
                            .map(w -> w.value().sum()),
                    3.0,
                    3.0);
            failsAfter(tapped.transform(gpu.tap(gpu.statsOfEach(), sums(""))).transform(gpu.stats()));
            assertThat(events).containsExactly("1.0", "0.0", "5.0");
            events.clear();
        }
    }

    @Test
    void aConsumerThatThrowsOnAnOpenWindowDoesNotHideTheStreamsError() {
        StepVerifier.create(arrays(1)
                        .concatWith(Mono.error(new IllegalStateException("source")))
                        .transform(jvm.tap(jvm.stats(Window.count(9)), open -> {
                            throw new IllegalStateException("consumer");
                        })))
                .expectNextCount(1)
                .verifyErrorSatisfies(error -> assertThat(error)
                        .hasMessage("source")
                        .hasSuppressedException(new IllegalStateException("consumer")));
    }

    @Test
    void aConsumerHearsNothingAfterACancel() {
        Sinks.Empty<Void> enough = Sinks.empty();
        StepVerifier.create(arrays(1, 2, 3, 4)
                        .transform(jvm.tap(jvm.statsOfEach(), sums("").andThen(stats -> enough.tryEmitEmpty())))
                        .transform(jvm.stats())
                        .takeUntilOther(enough.asMono()))
                .expectComplete()
                .verify(ofSeconds(30));

        StepVerifier.create(Mono.delay(ofMillis(100))).expectNextCount(1).verifyComplete();
        assertThat(events).containsExactly("1.0");
    }

    @Test
    void aBranchThatCannotShareTheCrossingIsRefusedWithTheCause() {
        refused(branch -> branch.transform(jvm.statsOfEach()).map(Stats::rms), "map is not one of gpuflux's");
        refused(branch -> branch.take(1).transform(jvm.stats()), "is not one of gpuflux's");
        refused(branch -> Flux.<double[]>empty().transform(jvm.stats()), "is not one of gpuflux's");
        refused(branch -> branch, "no operator");
        refused(jvm.spmv(DOUBLING), "spmv");
        refused(jvm.histogram(Channels.interleaved(2).count(0, BINS)), "on the host");
        refused(jvm.filter(x -> x > 0).andThen(jvm.select((x, i) -> true)), "a filter before select");
        refused(Target.JVM_SCALAR.operators().doubles().stats(), "another scheduler");
    }

    @Test
    void aBranchThatGoesByPositionSeesTheFilteredArrays() {
        Flux.just(new double[] {-1, 5, 7})
                .transform(jvm.filter(x -> x > 0))
                .transform(jvm.tap(jvm.fusedMapIndexed((x, i) -> x * i).andThen(jvm.stats()), sums("")))
                .blockLast();

        assertThat(events).containsExactly("7.0");
    }

    private <R> void refused(Function<Flux<double[]>, Flux<R>> branch, String cause) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> jvm.tap(branch, result -> {}))
                .withMessageContainingAll("branch of tap", cause);
    }

    private static void failsAfter(Flux<?> results, Object... expected) {
        StepVerifier.create(results.cast(Object.class))
                .expectNext(expected)
                .expectErrorSatisfies(error ->
                        assertThat(error).isInstanceOf(AssertionError.class).hasMessageContaining("picky"))
                .verify(ofSeconds(30));
    }

    private Consumer<Stats> sums(String label) {
        return stats -> events.add(label + stats.sum());
    }

    private Consumer<Windowed<Stats>> ends(String label) {
        return window -> events.add(label + " " + window.end().toEpochMilli() + ": "
                + window.value().count());
    }

    private static Flux<double[]> arrays(Integer... values) {
        return Flux.fromIterable(
                Stream.of(values).map(value -> new double[] {value}).toList());
    }
}
