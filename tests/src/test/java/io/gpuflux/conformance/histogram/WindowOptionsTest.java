package io.gpuflux.conformance.histogram;

import static io.gpuflux.conformance.histogram.Streams.NEVER;
import static io.gpuflux.conformance.histogram.Streams.all;
import static java.time.Duration.ofDays;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.gpuflux.SampleOperators;
import io.gpuflux.conformance.histogram.EventModel.Event;
import io.gpuflux.histogram.Bins;
import io.gpuflux.histogram.EventWindow;
import io.gpuflux.histogram.Histogram;
import io.gpuflux.histogram.KeyedHistograms;
import io.gpuflux.histogram.Samples;
import io.gpuflux.histogram.Window;
import io.gpuflux.histogram.Windowed;
import io.gpuflux.testing.Invariants;
import io.gpuflux.testing.Target;
import java.time.Duration;
import java.time.Instant;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import reactor.core.publisher.Flux;
import reactor.core.publisher.FluxSink;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Signal;
import reactor.test.StepVerifier;

/** Alignment, empty windows, silence and the limit on series. The host decides them all, so one back end is enough. */
@ExtendWith(Invariants.class)
class WindowOptionsTest {
    private static final Bins BINS = Bins.even(0, 32, 8);
    private static final EventWindow SECOND = Window.eventTime(ofSeconds(1));
    private static final ZonedDateTime MONDAY_IN_PARIS = ZonedDateTime.parse("2024-01-01T00:00+01:00[Europe/Paris]");

    private final SampleOperators gpu =
            Target.JVM.operators().batching(1000, NEVER).samples();

    @Test
    void localDaysAndWeeksFollowTheCalendar() {
        String[] times = {"2024-10-26T21:59:59Z", "2024-10-26T22:00:00Z", "2024-10-27T22:59:59Z", "2024-10-27T23:00:00Z"
        };

        assertThat(dated(Window.eventTime(ofDays(1)).alignedTo(MONDAY_IN_PARIS), times))
                .containsExactly(
                        "2024-10-25T22:00:00Z 24h: 1", "2024-10-26T22:00:00Z 25h: 2", "2024-10-27T23:00:00Z 24h: 1");
        assertThat(dated(Window.eventTime(ofDays(7)).alignedTo(MONDAY_IN_PARIS), times))
                .containsExactly("2024-10-20T22:00:00Z 169h: 3", "2024-10-27T23:00:00Z 168h: 1");
        assertThat(dated(Window.eventTime(ofDays(2), ofDays(1)).alignedTo(MONDAY_IN_PARIS), times))
                .containsExactly(
                        "2024-10-24T22:00:00Z 48h: 1",
                        "2024-10-25T22:00:00Z 49h: 3",
                        "2024-10-26T22:00:00Z 49h: 3",
                        "2024-10-27T23:00:00Z 48h: 1");
    }

    @Test
    void aDayWithTwoMidnightsBeginsAtTheFirst() {
        ZonedDateTime winter = ZonedDateTime.parse("2024-01-01T00:00-05:00[America/Havana]");
        assertThat(dated(Window.eventTime(ofDays(1)).alignedTo(winter), "2024-11-03T04:30:00Z"))
                .containsExactly("2024-11-03T04:00:00Z 25h: 1");
    }

    @Test
    void aDayThatItsZoneSkippedIsNoWindow() {
        ZonedDateTime samoa = ZonedDateTime.parse("2012-01-01T00:00+14:00[Pacific/Apia]");
        assertThat(dated(
                        Window.eventTime(ofDays(1)).alignedTo(samoa).keepEmpty(),
                        "2011-12-29T12:00:00Z",
                        "2011-12-31T12:00:00Z"))
                .containsExactly(
                        "2011-12-29T10:00:00Z 24h: 1", "2011-12-30T10:00:00Z 24h: 0", "2011-12-31T10:00:00Z 24h: 1");
    }

    @Test
    void aClockWindowClosesAtItsAlignedEnd() {
        Window days = Window.time(ofDays(1)).alignedTo(MONDAY_IN_PARIS);
        timed(gpu.histogram(BINS, days), at(0, 0).concatWith(Flux.never()))
                .expectNoEvent(ofHours(23))
                .expectNext("-3600000..82800000: 1")
                .thenCancel()
                .verify(ofSeconds(30));
    }

    @Test
    void emptyClockWindowsRunFromTheSubscriptionToTheLastWholeOne() {
        Flux<Samples<String>> source = at(1500, 0).concatWith(at(2000, 0)).concatWith(silence(2000));
        timed(gpu.histogram(BINS, Window.time(ofSeconds(1)).keepEmpty()), source)
                .expectNoEvent(ofSeconds(1))
                .expectNext("0..1000: 0")
                .thenAwait(ofSeconds(10))
                .expectNext("1000..2000: 1", "2000..3000: 0", "3000..4000: 1", "4000..5000: 0")
                .verifyComplete();
    }

    @Test
    void aQuietSourceWithNoDemandLosesNoWindowAndStoresNone() {
        // One tick for each of these 31 billion windows would never finish.
        StepVerifier.withVirtualTime(
                        () -> silence(ofDays(365).toMillis())
                                .transform(gpu.histogram(
                                        BINS, Window.time(ofMillis(1)).keepEmpty()))
                                .map(WindowOptionsTest::text),
                        0)
                .thenAwait(ofDays(366))
                .thenRequest(5000)
                .expectNextCount(4999)
                .expectNext("4999..5000: 0")
                .thenCancel()
                .verify(ofSeconds(30));
    }

    @Test
    void emptyEventWindowsFillTheGapsAndReportLateSamples() {
        assertThat(texts(SECOND.keepEmpty().lateness(ofSeconds(1)), 1100, 3500, 0, 4500))
                .containsExactly("1000..2000: 1", "2000..3000: 0, 1 late", "3000..4000: 1", "4000..5000: 1");
        assertThat(texts(SECOND.keepEmpty().cumulative(), 100, 2100))
                .containsExactly("0..1000: 1", "0..2000: 1", "0..3000: 2");
        assertThat(texts(Window.eventTime(ofSeconds(2), ofSeconds(1)).keepEmpty(), 100, 3100))
                .containsExactly("-1000..1000: 1", "0..2000: 1", "1000..3000: 0", "2000..4000: 1", "3000..5000: 1");
    }

    @Test
    void aPauseMakesNothingLateWhereAnIdleTimeoutWould() {
        EventWindow window = Window.eventTime(ofSeconds(10));
        Flux<Samples<String>> source = Flux.concat(at(0, 50_100), at(3000, 53_100), silence(60_000));

        timed(gpu.histogram(BINS, window.advanceWhenIdle(ofSeconds(1))), source)
                .expectNoEvent(ofMillis(9900))
                .expectNext("50000..60000: 2")
                .thenAwait(ofSeconds(60))
                .verifyComplete();
        timed(gpu.histogram(BINS, window.idleTimeout(ofSeconds(1))), source)
                .thenAwait(ofSeconds(70))
                .expectNext("50000..60000: 1", "60000..70000: 0, 1 late")
                .verifyComplete();
    }

    @Test
    void silenceCountsOnlyOnceItIsLongEnoughAndThenAddsUp() {
        EventWindow window = SECOND.advanceWhenIdle(ofMillis(300)).lateness(ofMillis(100));
        Flux<Samples<String>> source = Flux.concat(at(0, 0), at(299, 0), at(400, 0), at(400, 0), silence(5000));

        timed(gpu.histogram(BINS, window), source)
                .expectNoEvent(ofMillis(299 + 1100))
                .expectNext("0..1000: 4")
                .thenAwait(ofSeconds(5))
                .verifyComplete();
    }

    @Test
    void silenceCountsFromTheEndOfBackpressure() {
        AtomicReference<FluxSink<Samples<String>>> sink = new AtomicReference<>();
        Semaphore requests = new Semaphore(0);
        Flux<Samples<String>> source = Flux.create(made -> sink.set(made.onRequest(n -> requests.release())));
        AtomicLong time = new AtomicLong();
        Runnable send =
                () -> sink.get().next(Event.columns(Collections.nCopies(1000, new Event("a", time.addAndGet(500), 1))));
        // The batches before the first result run on this thread, so the source then stalls for good.
        SampleOperators inline = Target.JVM
                .operators()
                .batching(1000, NEVER)
                .inlineSmallBatches()
                .samples();

        StepVerifier.withVirtualTime(
                        () -> source.transform(inline.histogram(BINS, SECOND.advanceWhenIdle(ofSeconds(5))))
                                .map(Windowed::late),
                        0)
                .then(() -> {
                    while (sink.get().requestedFromDownstream() > 0) {
                        send.run();
                    }
                    requests.drainPermits();
                })
                .thenAwait(ofMillis(4900))
                .thenRequest(Long.MAX_VALUE)
                .then(requests::acquireUninterruptibly)
                .thenAwait(ofMillis(200))
                .then(send)
                .then(() -> sink.get().complete())
                .thenConsumeWhile(late -> late == 0)
                .expectComplete()
                .verify(ofSeconds(30));
    }

    @Test
    void aSilentSourceGoesOnSlidingAndThenGivesEmptyWindows() {
        EventWindow window = Window.eventTime(ofSeconds(2), ofSeconds(1))
                .advanceWhenIdle(ofMillis(100))
                .keepEmpty();
        timed(gpu.histogram(BINS, window), at(0, 7500).concatWith(Flux.never()))
                .expectNoEvent(ofMillis(500))
                .expectNext("6000..8000: 1")
                .expectNoEvent(ofSeconds(1))
                .expectNext("7000..9000: 1")
                .expectNoEvent(ofSeconds(1))
                .expectNext("8000..10000: 0")
                .thenCancel()
                .verify(ofSeconds(30));
    }

    @Test
    void aLongerIdleTimeoutStillClosesWhatAdvancingHasNot() {
        EventWindow window =
                Window.eventTime(ofHours(1)).advanceWhenIdle(ofSeconds(1)).idleTimeout(ofSeconds(5));
        timed(gpu.histogram(BINS, window), at(0, 0).concatWith(Flux.never()))
                .expectNoEvent(ofSeconds(5))
                .expectNext("0..3600000: 1")
                .thenCancel()
                .verify(ofSeconds(30));
    }

    @Test
    void slidingWindowsKeepTheirFirstKeysAsKeysComeAndGo() {
        Reference layout = Reference.exponential(2);
        for (int seed = 0; seed < 20; seed++) {
            Random random = new Random(seed);
            int maxKeys = random.nextInt(2, 6);
            int steps = random.nextInt(2, 40);
            List<Event> events = new ArrayList<>();
            for (int time = 0; time < 150; time += random.nextInt(30) == 0 ? random.nextInt(50) : 1) {
                for (int i = events.isEmpty() || events.get(events.size() - 1).time() < time ? 2 : 0; i > 0; i--) {
                    events.add(new Event("key " + (time / 20 + random.nextInt(8)), time, random.nextInt(1, 99)));
                }
            }
            EventWindow window = Window.eventTime(ofMillis(steps), ofMillis(1));
            Flux<Samples<String>> source = Flux.just(Event.columns(events));
            new EventModel(steps, 1, 0, maxKeys)
                    .check(
                            "seed " + seed,
                            all(source.transform(gpu.histogram(layout.bins(), window, maxKeys))),
                            events,
                            layout);
        }
    }

    @Test
    void theSeriesThatPassesMaxSeriesEndsTheStreamAfterTheOpenWindows() {
        List<Event> events = IntStream.range(0, 100)
                .mapToObj(i -> new Event("key " + i % 4, i / 4 * 1000, 1))
                .toList();
        for (EventWindow window :
                List.of(SECOND.lateness(ofSeconds(2)), Window.eventTime(ofSeconds(3), ofSeconds(1)))) {
            Flux<Samples<String>> source = Flux.just(Event.columns(events));
            assertThat(all(source.transform(gpu.histogram(BINS, window.maxSeries(12)))))
                    .isEqualTo(all(source.transform(gpu.histogram(BINS, window))));

            List<Signal<Windowed<KeyedHistograms<String>>>> signals = all(source.concatWith(Flux.never())
                    .transform(Target.JVM.operators().samples().histogram(BINS, window.maxSeries(10)))
                    .materialize());
            assertThat(signals.remove(signals.size() - 1).getThrowable())
                    .isInstanceOf(IllegalStateException.class)
                    .hasMessageContainingAll("11 series", "maxSeries(10)");
            assertThat(signals.stream().map(Signal::get))
                    .isEqualTo(all(
                            Flux.just(Event.columns(events.subList(0, 11))).transform(gpu.histogram(BINS, window))));
        }
    }

    @Test
    void optionsThatCannotApplyAreRefused() {
        refused(() -> Window.count(5).alignedTo(MONDAY_IN_PARIS), "count(5)");
        refused(() -> Window.count(5).keepEmpty(), "count(5)");
        refused(() -> SECOND.alignedTo(MONDAY_IN_PARIS.withYear(10_000)), "10000");
        refused(() -> SECOND.advanceWhenIdle(Duration.ZERO), "advanceWhenIdle");
        refused(() -> SECOND.maxSeries(0), "not 0");
        refused(
                () -> gpu.partialHistograms(
                        BINS, ofSeconds(1), Window.time(ofSeconds(1)).keepEmpty()),
                "keepEmpty");
        refused(() -> gpu.partialHistograms(BINS, ofSeconds(1), Window.count(1).maxSeries(3)), "maxSeries 3");
    }

    private static void refused(ThrowingCallable making, String cause) {
        assertThatIllegalArgumentException().isThrownBy(making).withMessageContaining(cause);
    }

    private List<String> dated(EventWindow window, String... times) {
        long[] millis = Stream.of(times)
                .mapToLong(time -> Instant.parse(time).toEpochMilli())
                .toArray();
        return all(at(0, millis)
                .transform(gpu.histogram(BINS, window))
                .map(each -> each.start() + " "
                        + Duration.between(each.start(), each.end()).toHours() + "h: " + total(each)));
    }

    private List<String> texts(EventWindow window, long... times) {
        return all(at(0, times).transform(gpu.histogram(BINS, window)).map(WindowOptionsTest::text));
    }

    private static Flux<Samples<String>> at(long pauseMillis, long... times) {
        List<Event> events =
                LongStream.of(times).mapToObj(time -> new Event("a", time, 1)).toList();
        return silence(pauseMillis).concatWithValues(Event.columns(events));
    }

    private static Flux<Samples<String>> silence(long millis) {
        return Flux.defer(() -> Mono.delay(ofMillis(millis)).then(Mono.empty()));
    }

    private static StepVerifier.Step<String> timed(
            Function<Flux<Samples<String>>, Flux<Windowed<KeyedHistograms<String>>>> histogram,
            Flux<Samples<String>> source) {
        return StepVerifier.withVirtualTime(() -> source.transform(histogram).map(WindowOptionsTest::text))
                .expectSubscription();
    }

    private static String text(Windowed<KeyedHistograms<String>> window) {
        return window.start().toEpochMilli() + ".." + window.end().toEpochMilli() + ": " + total(window)
                + (window.late() > 0 ? ", " + window.late() + " late" : "");
    }

    private static long total(Windowed<KeyedHistograms<String>> window) {
        return window.value().byKey().values().stream()
                .mapToLong(Histogram::total)
                .sum();
    }
}
