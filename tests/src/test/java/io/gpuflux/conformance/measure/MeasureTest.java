package io.gpuflux.conformance.measure;

import static java.time.Duration.ofDays;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gpuflux.GpuOperators;
import io.gpuflux.ItemOperators;
import io.gpuflux.UnsupportedLambdaException;
import io.gpuflux.histogram.Bins;
import io.gpuflux.histogram.EventWindow;
import io.gpuflux.histogram.Histogram;
import io.gpuflux.histogram.KeyedHistograms;
import io.gpuflux.histogram.Samples;
import io.gpuflux.histogram.Window;
import io.gpuflux.histogram.Windowed;
import io.gpuflux.measure.KeyedMeasurements;
import io.gpuflux.measure.Measure;
import io.gpuflux.measure.Measurements;
import io.gpuflux.measure.Stats;
import io.gpuflux.scheduler.SchedulerStats;
import io.gpuflux.testing.NoLaunch;
import io.gpuflux.testing.OnEveryOpenClTarget;
import io.gpuflux.testing.OnEveryTarget;
import io.gpuflux.testing.Target;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Flux;
import reactor.core.scheduler.Schedulers;
import reactor.test.StepVerifier;

/** What {@code measure} promises beyond its numbers: where it counts, what crosses, and how it fails. */
class MeasureTest {
    private static final Measure<Request, Long> ERRORS = Measure.count(r -> r.status() >= 500);
    private static final Measure<Request, Stats> LOAD = Measure.stats(Request::load);
    private static final Measure<Request, Histogram> SPREAD = Measure.histogram(Request::load, Bins.even(-2, 2, 16));
    private static final EventWindow SECOND = Window.eventTime(ofSeconds(1));

    private final ItemOperators<Request> jvm = Target.JVM.operators().items(Request.class);

    @OnEveryOpenClTarget
    void fortyKeysBringBackUnderAByteAndAHalfAnItemAndEachNumberCrossesOnce(Target target) {
        List<Request> requests = Request.random(new Random(1), 1 << 16, 40, 0);
        SchedulerStats before = target.scheduler().stats();

        KeyedMeasurements<String> all = Flux.fromIterable(requests)
                .transform(target.operators()
                        .batching(1 << 14, ofDays(1))
                        .items(Request.class)
                        .byKey(Request::route)
                        .measure(Request::epochMillis, Window.eventTime(ofDays(1)), LOAD, SPREAD))
                .map(Windowed::value)
                .reduce(KeyedMeasurements::merge)
                .block();

        SchedulerStats after = target.scheduler().stats();
        assertThat(all.byKey()).hasSize(40);
        assertThat(all.byKey().values().stream()
                        .mapToLong(each -> each.get(SPREAD).total())
                        .sum())
                .isEqualTo(requests.size());
        assertThat((after.bytesFromDevice() - before.bytesFromDevice()) / (double) requests.size())
                .isLessThan(1.5);
        // The load, and the row's place in the list of its cell.
        assertThat((after.bytesToDevice() - before.bytesToDevice()) / (double) requests.size())
                .isBetween(12.0, 12.5);
    }

    @OnEveryOpenClTarget
    void samplesAndPartialHistogramsAreCountedOnTheDeviceToo(Target target) {
        int size = 1 << 15;
        Flux<Samples<Integer>> block = Flux.just(Samples.of(
                IntStream.range(0, size).mapToObj(i -> i % 40).toArray(Integer[]::new),
                new long[size],
                new Random(1).doubles(size).toArray()));
        Bins bins = Bins.even(0, 1, 16);
        long before = target.scheduler().stats().bytesFromDevice();

        KeyedHistograms<Integer> whole = block.transform(
                        target.operators().samples().histogram(bins, SECOND))
                .blockLast()
                .value();
        KeyedHistograms<Integer> partial = block.transform(
                        target.operators().samples().partialHistograms(bins, ofSeconds(1), Window.count(1)))
                .blockLast()
                .windows()
                .get(0)
                .value();

        assertThat(partial).isEqualTo(whole);
        assertThat(whole.byKey().get(39).total()).isEqualTo(size / 40);
        assertThat(target.scheduler().stats().bytesFromDevice() - before).isLessThan(size);
    }

    @OnEveryOpenClTarget
    void bucketsThatGoRoundTheRingComeBackAsRows(Target target) {
        Random random = new Random(1);
        double[] values = random.doubles(60_000)
                .map(x -> x < 1e-3 ? 1e300 : x < 2e-3 ? 1e-300 : x)
                .toArray();
        Flux<Samples<String>> block = Flux.just(Samples.of(
                random.ints(values.length).mapToObj(i -> "one").toArray(String[]::new),
                new long[values.length],
                values));
        Bins bins = Bins.exponential(5);

        Histogram counted = block.transform(target.operators().samples().histogram(bins, SECOND))
                .blockLast()
                .value()
                .byKey()
                .get("one");

        assertThat(counted.buckets())
                .isEqualTo(Flux.just(values)
                        .transform(Target.JVM.operators().doubles().histogram(bins))
                        .blockLast()
                        .buckets());
    }

    @OnEveryTarget
    void keysAreReadOnceOnWorkersAndTheDrainLooksUpOnlyCells(Target target) {
        Set<String> readers = ConcurrentHashMap.newKeySet();
        AtomicInteger reads = new AtomicInteger();
        AtomicInteger hashesInDrain = new AtomicInteger();
        record Key(String route, AtomicInteger hashesInDrain) {
            @Override
            public int hashCode() {
                hashesInDrain.addAndGet(Schedulers.isInNonBlockingThread() ? 1 : 0);
                return route.hashCode();
            }

            @Override
            public boolean equals(Object other) {
                return other instanceof Key key && key.route.equals(route);
            }
        }

        Flux.fromIterable(Request.random(new Random(1), 8000, 5, 0))
                .transform(target.operators()
                        .batching(2000, ofDays(1))
                        .items(Request.class)
                        .byKey(r -> {
                            readers.add(Thread.currentThread().getName());
                            reads.incrementAndGet();
                            return new Key(r.route(), hashesInDrain);
                        })
                        .measure(Request::epochMillis, Window.eventTime(ofDays(1)), LOAD, SPREAD))
                .blockLast();

        assertThat(readers).allMatch(name -> name.startsWith("gpuflux-"));
        assertThat(reads).hasValue(8000);
        assertThat(hashesInDrain.get()).isBetween(5, 100);
    }

    @OnEveryTarget
    void aDroppedItemClaimsNoKeyMovesNoWatermarkAndFailsNothing(Target target) {
        ItemOperators<Request> gpu = target.operators().items(Request.class);
        Measure<Request, Stats> ratio = Measure.stats(r -> 1000 / r.status());
        Flux<Windowed<KeyedMeasurements<String>>> windows = Flux.just(
                        Request.of("dropped", 0, 0),
                        Request.of(null, 9000, 0),
                        Request.of("kept", 1, 200),
                        Request.of("next", 2, 500))
                .transform(gpu.filter(r -> r.status() != 0))
                .transform(gpu.byKey(Request::route, 1).measure(Request::epochMillis, SECOND, ratio));

        assertThat(GpuOperators.explain(windows).segments()).hasSize(1);
        Windowed<KeyedMeasurements<String>> only = windows.single().block();
        assertThat(only.late()).isZero();
        assertThat(only.value().byKey()).containsOnlyKeys("kept");
        assertThat(only.value().other().get(ratio).sum()).isEqualTo(2);
    }

    @OnEveryTarget
    void aBadItemEndsTheStreamAfterTheWindowsOfThoseBefore(Target target) {
        ItemOperators<Request> gpu = target.operators().batching(100, ofDays(1)).items(Request.class);
        Measure<Request, Stats> ratio = Measure.stats(r -> 1000 / r.status());
        Request nullKey = Request.of(null, 1500, 200);
        Request zero = Request.of("a", 1500, 0);
        for (List<Request> bad : List.of(List.of(nullKey, zero), List.of(zero, nullKey))) {
            List<Object> discarded = new ArrayList<>();
            Flux<Long> totals = Flux.just(
                            Request.of("a", 0, 200), Request.of("a", 1000, 200), Request.of("a", 1001, 200))
                    .concatWith(Flux.fromIterable(bad))
                    .transform(gpu.byKey(Request::route).measure(Request::epochMillis, SECOND, ratio))
                    .map(window -> window.value().byKey().get("a").get(ratio).count())
                    .doOnDiscard(Request.class, discarded::add);

            StepVerifier.create(totals)
                    .expectNext(1L, 2L)
                    .verifyErrorSatisfies(error -> assertThat(error)
                            .hasMessageContaining(bad.get(0).equals(zero) ? "by zero" : "key function returned null"));
            assertThat(discarded).isEqualTo(bad);
        }
    }

    @Test
    void clockWindowsCloseOnTimeWithOrWithoutKeysAndMayHaveNoMeasure() {
        Flux<Request> requests = Flux.defer(() ->
                Flux.just(Request.of("a", 0, 200), Request.of("b", 0, 500)).concatWith(Flux.never()));
        Window second = Window.time(ofSeconds(1));

        StepVerifier.withVirtualTime(() -> requests.transform(jvm.measure(second, ERRORS))
                        .map(w -> w.value().get(ERRORS)))
                .thenAwait(ofSeconds(1))
                .expectNext(1L)
                .thenCancel()
                .verify(ofSeconds(60));
        StepVerifier.withVirtualTime(
                        () -> requests.transform(jvm.byKey(Request::route).measure(second))
                                .map(w -> w.value().byKey().get("b").total()))
                .thenAwait(ofSeconds(1))
                .expectNext(1L)
                .thenCancel()
                .verify(ofSeconds(60));
    }

    @Test
    void slidingAndCumulativeWindowsMergeEveryMeasure() {
        Flux<Request> requests =
                Flux.just(Request.of("a", 0, 500), Request.of("b", 1000, 500), Request.of("a", 2000, 200));

        assertThat(requests.transform(jvm.measure(
                                Request::epochMillis, Window.eventTime(ofSeconds(2), ofSeconds(1)), ERRORS, LOAD))
                        .map(w -> w.value().get(ERRORS) + "/"
                                + w.value().get(LOAD).count())
                        .collectList()
                        .block())
                .containsExactly("1/1", "2/2", "1/2", "0/1");
        assertThat(requests.transform(
                                jvm.byKey(Request::route).measure(Request::epochMillis, SECOND.cumulative(), SPREAD))
                        .map(w -> w.value().histograms(SPREAD).byKey().get("a").total())
                        .collectList()
                        .block())
                .containsExactly(1L, 1L, 2L);
    }

    @Test
    void aTimeTooFarAheadIsLeftOutOfItsBatch() {
        long now = System.currentTimeMillis();
        Windowed<Measurements> window = Flux.just(
                        Request.of("a", now, 500),
                        Request.of("a", now + ofDays(400).toMillis(), 500),
                        Request.of("a", now, 500))
                .transform(jvm.measure(Request::epochMillis, SECOND.maxJump(ofDays(1)), ERRORS))
                .single()
                .block();

        assertThat(List.of(window.value().get(ERRORS), window.ahead(), window.late()))
                .containsExactly(2L, 1L, 0L);
    }

    @Test
    void keysWithOneHashAreStillToldApart() {
        record Colliding(int number) {
            @Override
            public int hashCode() {
                return 1;
            }

            @Override
            public boolean equals(Object other) {
                return other instanceof Colliding key && key.number == number;
            }
        }
        KeyedMeasurements<Colliding> all = Flux.range(0, 300)
                .map(i -> Request.of("", 0, i % 30))
                .transform(jvm.byKey(r -> new Colliding(r.status())).measure(Window.count(300)))
                .single()
                .block()
                .value();

        assertThat(all.byKey().keySet().stream().map(Colliding::number))
                .isEqualTo(IntStream.range(0, 30).boxed().toList());
        assertThat(all.byKey().values()).allMatch(each -> each.total() == 10);
    }

    @Test
    void measurementsMergeOnlyWithTheSameMeasuresAndKnowNoOthers() {
        Flux<Request> one = Flux.just(Request.of("a", 0, 500));
        Measurements first = one.transform(jvm.measure(Window.count(1), ERRORS, LOAD, ERRORS))
                .blockLast()
                .value();
        Measurements swapped = one.transform(jvm.measure(Window.count(1), LOAD, ERRORS))
                .blockLast()
                .value();
        Measurements fewer =
                one.transform(jvm.measure(Window.count(1), LOAD)).blockLast().value();

        assertThat(first).isEqualTo(swapped).hasSameHashCodeAs(swapped).isNotEqualTo(fewer);
        assertThat(first.merge(swapped).get(ERRORS)).isEqualTo(2);
        assertThatIllegalArgumentException()
                .isThrownBy(() -> first.merge(fewer))
                .withMessageContaining("same measures");
        assertThatIllegalArgumentException().isThrownBy(() -> first.get(SPREAD)).withMessageContaining("not asked for");
    }

    @OnEveryTarget
    void sixtyFourMeasuresShareOneRunAndMoreAreRefused(Target target) {
        List<MeasureModel<Request, ?>> models = IntStream.range(0, 65)
                .<MeasureModel<Request, ?>>mapToObj(i -> switch (i % 8) {
                    case 0 -> MeasureModel.histogram((Request r) -> r.load() + i, Bins.even(0, 70, 7));
                    case 1, 2 -> MeasureModel.stats((Request r) -> r.nanos() * i);
                    default -> MeasureModel.count((Request r) -> r.nanos() % 100 < i);
                })
                .collect(Collectors.toList());
        ItemOperators<Request> gpu = target.operators().items(Request.class);
        assertThatIllegalArgumentException()
                .isThrownBy(() -> gpu.measure(Window.count(1), MeasureModel.measures(models)))
                .withMessageContaining("at most 64");
        models.remove(64);
        List<Request> requests = Request.random(new Random(1), 300, 2, 0);

        KeyedMeasurements<String> all = Flux.fromIterable(requests)
                .transform(gpu.byKey(Request::route).measure(Window.count(300), MeasureModel.measures(models)))
                .single()
                .block()
                .value();

        MeasureModel.check(models, all, requests, Request::route, 2);
    }

    @Test
    void sixtyFourHistogramsWithNoKeyAreEachCountedIntoTheirOwnBins() {
        List<MeasureModel<Request, ?>> models = IntStream.range(0, 64)
                .<MeasureModel<Request, ?>>mapToObj(i -> MeasureModel.histogram(
                        (Request r) -> r.load() + i, i % 2 == 0 ? Bins.even(0, 70, 7 + i) : Bins.exponential(2)))
                .toList();
        List<Request> requests = Request.random(new Random(1), 3000, 2, 0);

        Measurements all = Flux.fromIterable(requests)
                .transform(jvm.filter(r -> r.nanos() % 3 > 0))
                .transform(jvm.measure(Window.time(ofDays(365_000)), MeasureModel.measures(models)))
                .single()
                .block()
                .value();

        MeasureModel.check(
                models, all, requests.stream().filter(r -> r.nanos() % 3 > 0).toList());
    }

    @Test
    void itemsThatAFilterDropsDoNotEndASilence() {
        EventWindow window = Window.eventTime(ofMillis(50));
        for (EventWindow closing : List.of(window.advanceWhenIdle(ofMillis(200)), window.idleTimeout(ofMillis(200)))) {
            Flux<Long> errors = Flux.interval(ofMillis(1))
                    .onBackpressureDrop()
                    .map(i -> Request.of("a", 0, 200))
                    .startWith(Request.of("a", 0, 500))
                    .transform(jvm.filter(r -> r.status() >= 500))
                    .transform(jvm.measure(Request::epochMillis, closing))
                    .map(closed -> closed.value().total());

            assertThat(errors.blockFirst(ofSeconds(60))).isEqualTo(1);
            assertThat(GpuOperators.explain(errors).summary()).contains("must not end a silence");
        }
    }

    @Test
    void aLambdaThatNoKernelCanRunIsRefusedWhenTheOperatorIsMade() {
        Measure<Request, Long> health = Measure.count(r -> r.route().equals("/health"));

        assertThatThrownBy(() -> jvm.measure(Window.count(1), health))
                .isInstanceOf(UnsupportedLambdaException.class)
                .hasMessageContaining("MeasureTest.java:");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> jvm.byKey(Request::route, 0))
                .withMessageContaining("maxKeys");
    }

    @NoLaunch
    @OnEveryOpenClTarget
    void explainSaysWhereCountingHappens(Target target) {
        ItemOperators<Request> gpu = target.operators().items(Request.class);
        Flux<Request> all = Flux.never();
        Flux<Request> filtered = all.transform(gpu.filter(r -> r.status() > 0));
        String onHost = "every row comes back";

        assertThat(explain(all, gpu, SECOND))
                .contains("on the device where that brings back fewer bytes", "on its worker")
                .doesNotContain(onHost);
        assertThat(explain(filtered, gpu, SECOND)).contains(onHost);
        assertThat(explain(all, gpu, SECOND.maxJump(ofMillis(1)))).contains(onHost);
    }

    private static String explain(Flux<Request> source, ItemOperators<Request> gpu, EventWindow window) {
        return GpuOperators.explain(
                        source.transform(gpu.byKey(Request::route).measure(Request::epochMillis, window, SPREAD)))
                .summary();
    }
}
