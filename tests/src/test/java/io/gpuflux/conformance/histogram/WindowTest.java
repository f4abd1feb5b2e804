package io.gpuflux.conformance.histogram;

import static io.gpuflux.conformance.histogram.SampleType.DOUBLES;
import static io.gpuflux.conformance.histogram.Streams.NEVER;
import static io.gpuflux.conformance.histogram.Streams.all;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.gpuflux.DoubleOperators;
import io.gpuflux.histogram.Bins;
import io.gpuflux.histogram.Channels;
import io.gpuflux.histogram.EventWindow;
import io.gpuflux.histogram.Histogram;
import io.gpuflux.histogram.Window;
import io.gpuflux.histogram.Windowed;
import io.gpuflux.sparse.SparseMatrix;
import io.gpuflux.testing.OnEveryTarget;
import io.gpuflux.testing.Target;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.test.StepVerifier;

/** Windows by count and by time of arrival. */
class WindowTest {
    private static final Reference LAYOUT = Reference.even(0, 4, 4);
    private static final Bins BINS = LAYOUT.bins();
    private static final Window SECOND = Window.time(ofSeconds(1));

    @OnEveryTarget
    void countWindowsCutArraysWhereTheyMust(Target target) {
        Random random = new Random(1);
        for (int size : new int[] {1, 2, 7, 100, 1000, 8191, 8192, 10_000}) {
            for (int trial = 0; trial < 3; trial++) {
                List<Number> samples = LAYOUT.samples(DOUBLES, 3 * size + random.nextInt(size + 30), 4, random);
                Flux<double[]> source =
                        trial == 0 ? Flux.just(DOUBLES.toArray(samples)) : Streams.arrays(DOUBLES, samples, random);
                DoubleOperators gpu =
                        (size > 1000 ? target.operators() : Streams.anyBatching(target, random)).doubles();
                checkCounted(source.transform(gpu.histogram(BINS, Window.count(size))), size, samples);
            }
        }
    }

    @OnEveryTarget
    void countWindowsCutTheProductsOfAMatrix(Target target) {
        int rows = 3000;
        double[] weights = new Random(2).ints(rows, 0, 4).asDoubleStream().toArray();
        SparseMatrix column = SparseMatrix.coo(rows, 1, IntStream.range(0, rows).toArray(), new int[rows], weights);
        List<Number> samples = IntStream.range(0, 9 * rows)
                .<Number>mapToObj(i -> weights[i % rows] * (i / rows) / 8)
                .toList();
        DoubleOperators gpu = target.operators().doubles();
        for (int size : new int[] {700, 9000, 10_000}) {
            Flux<double[]> products =
                    Flux.range(0, 9).map(i -> new double[] {i / 8.0}).transform(gpu.spmv(column));
            checkCounted(products.transform(gpu.histogram(BINS, Window.count(size))), size, samples);
        }
    }

    @OnEveryTarget
    void countWindowsCountWhatAFilterKeeps(Target target) {
        Random random = new Random(3);
        List<Number> samples = LAYOUT.samples(DOUBLES, 600, 4, random);
        samples.add(3.0);
        DoubleOperators gpu = target.operators().batching(100, NEVER).doubles();
        checkCounted(
                Streams.arrays(DOUBLES, samples, random)
                        .transform(gpu.filter(x -> !(x > 1 && x < 3)))
                        .transform(gpu.histogram(BINS, Window.count(25))),
                25,
                samples.stream()
                        .filter(x -> !(x.doubleValue() > 1 && x.doubleValue() < 3))
                        .toList());
    }

    @OnEveryTarget
    void countWindowsOfChannelsCountPixels(Target target) {
        Channels second = Channels.interleaved(2).count(1, BINS);
        Flux<Windowed<List<Histogram>>> windows = Flux.just(new double[] {9, 0, 9}, new double[] {1, 9, 3})
                .transform(target.operators().doubles().histogram(second, Window.count(2)));
        assertThat(all(windows))
                .extracting(window -> window.value().get(0).counts())
                .containsExactly(new long[] {1, 1, 0, 0}, new long[] {0, 0, 0, 1});
    }

    @OnEveryTarget
    void aCountWindowRunsFromItsFirstArrivalToItsLast(Target target) {
        timed(target, Window.count(3), at(100, 0, 1).concatWith(at(250, 2, 3)).concatWith(at(50, 0)))
                .thenAwait(ofSeconds(1))
                .assertNext(window(100, 350, 1, 1, 1, 0))
                .assertNext(window(350, 400, 1, 0, 0, 1))
                .verifyComplete();
    }

    @OnEveryTarget
    void timeWindowsAreAlignedAndCloseWhileTheSourceIsQuiet(Target target) {
        Flux<double[]> source = Flux.concat(at(300, 0), at(699, 1), at(1, 2), at(4500, 3), Flux.never());
        timed(target, SECOND, source)
                .thenAwait(ofMillis(1000))
                .assertNext(window(0, 1000, 1, 1, 0, 0))
                .expectNoEvent(ofMillis(999))
                .thenAwait(ofMillis(1))
                .assertNext(window(1000, 2000, 0, 0, 1, 0))
                .thenAwait(ofSeconds(4))
                .assertNext(window(5000, 6000, 0, 0, 0, 1))
                .expectNoEvent(ofSeconds(60))
                .thenCancel()
                .verify();
    }

    @OnEveryTarget
    void packedItemsGoByTheirOwnArrival(Target target) {
        DoubleOperators gpu = target.operators().batching(1000, NEVER).doubles();
        StepVerifier.withVirtualTime(() -> Flux.range(0, 4)
                        .delayElements(ofMillis(400))
                        .concatWith(Flux.never())
                        .transform(gpu.pack(Integer::doubleValue))
                        .transform(gpu.histogram(BINS, SECOND)))
                .thenAwait(ofSeconds(2))
                .assertNext(window(0, 1000, 1, 1, 0, 0))
                .assertNext(window(1000, 2000, 0, 0, 1, 1))
                .thenCancel()
                .verify();
    }

    @OnEveryTarget
    void aWindowThatAFilterEmptiesDoesNotCome(Target target) {
        DoubleOperators gpu = target.operators().doubles();
        StepVerifier.withVirtualTime(() -> Flux.concat(at(1, 0), at(1000, 2, 3))
                        .transform(gpu.filter(x -> x > 2))
                        .transform(gpu.histogram(BINS, SECOND)))
                .thenAwait(ofSeconds(2))
                .assertNext(window(1000, 2000, 0, 0, 0, 1))
                .verifyComplete();
    }

    @OnEveryTarget
    void slidingWindowsSendEachSampleOnce(Target target) {
        long before = target.scheduler().stats().deviceBatches();
        Flux<double[]> source = Flux.concat(at(500, 0), at(1000, 1, 1), at(6000, 3), Flux.never());
        timed(target, Window.time(ofSeconds(3), ofSeconds(1)), source)
                .thenAwait(ofSeconds(4))
                .assertNext(window(-2000, 1000, 1, 0, 0, 0))
                .assertNext(window(-1000, 2000, 1, 2, 0, 0))
                .assertNext(window(0, 3000, 1, 2, 0, 0))
                .assertNext(window(1000, 4000, 0, 2, 0, 0))
                .thenAwait(ofSeconds(60))
                .assertNext(window(5000, 8000, 0, 0, 0, 1))
                .assertNext(window(6000, 9000, 0, 0, 0, 1))
                .assertNext(window(7000, 10_000, 0, 0, 0, 1))
                .thenCancel()
                .verify();
        assertThat(target.scheduler().stats().deviceBatches() - before).isEqualTo(target.isOpenCl() ? 3 : 0);
    }

    @OnEveryTarget
    void cumulativeWindowsHoldEverythingSoFar(Target target) {
        timed(target, SECOND.cumulative(), Flux.concat(at(1500, 0), at(2000, 1)))
                .thenAwait(ofSeconds(4))
                .assertNext(window(1000, 2000, 1, 0, 0, 0))
                .assertNext(window(1000, 4000, 1, 1, 0, 0))
                .verifyComplete();
        timed(target, Window.count(2).cumulative(), Flux.concat(at(10, 0, 1), at(10, 1)))
                .thenAwait(ofSeconds(1))
                .assertNext(window(10, 10, 1, 1, 0, 0))
                .assertNext(window(10, 20, 1, 2, 0, 0))
                .verifyComplete();
    }

    @OnEveryTarget
    void anOpenWindowComesBeforeAnError(Target target) {
        Flux<double[]> failing = at(10, 0, 3).concatWith(Flux.error(new IllegalStateException("lost")));
        timed(target, SECOND, failing)
                .thenAwait(ofMillis(10))
                .assertNext(window(0, 1000, 1, 0, 0, 1))
                .verifyErrorMessage("lost");
        timed(target, Window.count(100), failing)
                .thenAwait(ofMillis(10))
                .assertNext(window(10, 10, 1, 0, 0, 1))
                .verifyErrorMessage("lost");
    }

    @Test
    void badWindowsAreRefusedByValue() {
        EventWindow events = Window.eventTime(ofSeconds(1));
        refused(() -> Window.count(0), "not 0");
        refused(() -> Window.count(-5), "not -5");
        refused(() -> Window.time(Duration.ZERO), "PT0S");
        refused(() -> Window.time(ofSeconds(-1)), "PT-1S");
        refused(() -> Window.time(Duration.ofNanos(1_500_000)), "PT0.0015S");
        refused(
                () -> Window.eventTime(ofSeconds(Long.MAX_VALUE)),
                ofSeconds(Long.MAX_VALUE).toString());
        refused(() -> Window.time(ofSeconds(5), ofSeconds(2)), "PT5S");
        refused(() -> Window.time(ofSeconds(1), ofSeconds(2)), "PT2S");
        refused(() -> Window.eventTime(ofSeconds(3601), ofSeconds(1)), "3600");
        refused(() -> Window.time(ofSeconds(2), ofSeconds(1)).cumulative(), "sliding");
        refused(() -> events.lateness(ofMillis(-1)), "PT-0.001S");
        refused(() -> events.idleTimeout(Duration.ZERO), "PT0S");
        refused(() -> events.maxJump(ofSeconds(-2)), "PT-2S");
        refused(() -> Target.JVM.operators().samples().histogram(BINS, events, 0), "not 0");
    }

    @Test
    void badChannelsAreRefusedByValue() {
        Channels three = Channels.interleaved(3);
        refused(() -> Channels.interleaved(0), "not 0");
        refused(() -> three.count(3, BINS), "not 3");
        refused(() -> three.count(1, BINS).count(1, BINS), "Channel 1");
        refused(() -> three.rows(0, 8), "not 0");
        refused(() -> three.rows(3, 8), "stride of 8");
        refused(() -> Target.JVM.operators().ints().histogram(three), "No channel");
    }

    private static void refused(ThrowingCallable making, String value) {
        assertThatIllegalArgumentException().isThrownBy(making).withMessageContaining(value);
    }

    private static void checkCounted(Flux<Windowed<Histogram>> flux, int size, List<Number> samples) {
        List<Windowed<Histogram>> windows = all(flux);
        assertThat(windows).hasSize((samples.size() + size - 1) / size);
        for (int i = 0; i < windows.size(); i++) {
            List<Number> own = samples.subList(i * size, Math.min(samples.size(), (i + 1) * size));
            LAYOUT.check("window " + i + " of " + size, windows.get(i).value(), own);
        }
    }

    /** Emits an array after a pause. */
    private static Flux<double[]> at(long pauseMillis, double... values) {
        return Flux.defer(() -> Mono.delay(ofMillis(pauseMillis)).thenReturn(values));
    }

    /** Batches may wait far longer than any window, and must not hold one up. */
    private static StepVerifier.Step<Windowed<Histogram>> timed(Target target, Window window, Flux<double[]> source) {
        Function<Flux<double[]>, Flux<Windowed<Histogram>>> histogram =
                target.operators().batching(1000, NEVER).doubles().histogram(BINS, window);
        return StepVerifier.withVirtualTime(() -> source.transform(histogram)).expectSubscription();
    }

    private static Consumer<Windowed<Histogram>> window(long start, long end, long... counts) {
        return window -> {
            assertThat(List.of(window.start().toEpochMilli(), window.end().toEpochMilli()))
                    .containsExactly(start, end);
            assertThat(window.value().counts()).containsExactly(counts);
        };
    }
}
