package io.gpuflux.conformance.histogram;

import static io.gpuflux.conformance.histogram.Streams.NEVER;
import static io.gpuflux.conformance.histogram.Streams.all;
import static io.gpuflux.conformance.histogram.Streams.only;
import static java.time.Duration.ofDays;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.gpuflux.SampleOperators;
import io.gpuflux.conformance.histogram.EventModel.Event;
import io.gpuflux.histogram.EventWindow;
import io.gpuflux.histogram.Histogram;
import io.gpuflux.histogram.KeyedHistograms;
import io.gpuflux.histogram.Samples;
import io.gpuflux.histogram.Window;
import io.gpuflux.histogram.Windowed;
import io.gpuflux.testing.OnEveryTarget;
import io.gpuflux.testing.Table;
import io.gpuflux.testing.Target;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.test.StepVerifier;

/** Keys and event time. */
class KeyedTest {
    private static final Reference LAYOUT = Reference.even(0, 32, 8);
    private static final EventWindow SECOND = Window.eventTime(ofSeconds(1));

    @OnEveryTarget
    void eventTimeMatchesAPlainLoopAtAnyBatching(Target target) {
        for (int seed = 0; seed < 40; seed++) {
            Random random = new Random(seed);
            long step = random.nextInt(1, 60);
            long size = step * (seed % 2 == 0 ? 1 : random.nextInt(2, 12));
            long lateness = random.nextInt(3) * random.nextInt(50);
            int maxKeys = size == step ? random.nextInt(1, 7) : 5;
            List<Event> events = new ArrayList<>();
            long time = -300;
            for (int i = random.nextInt(1, 300); i > 0; i--) {
                time += random.nextInt(40) == 0 ? random.nextInt(500) : random.nextInt(4);
                long delay = random.nextInt(4) == 0 ? random.nextInt(120) : 0;
                events.add(new Event("key " + random.nextInt(5), time - delay, random.nextDouble(-2, 34)));
            }
            SampleOperators gpu = Streams.anyBatching(target, random).samples();
            EventWindow window =
                    Window.eventTime(ofMillis(size), ofMillis(step)).lateness(ofMillis(lateness));
            Flux<Samples<String>> source = random.nextBoolean()
                    ? packed(gpu, Flux.fromIterable(events))
                    : Flux.fromIterable(Streams.cut(events, random)).map(Event::columns);

            new EventModel(size, step, lateness, maxKeys)
                    .check(
                            "seed " + seed,
                            all(source.transform(gpu.histogram(LAYOUT.bins(), window, maxKeys))),
                            events,
                            LAYOUT);
        }
    }

    @OnEveryTarget
    void aSlidingWindowKeepsAllTheSamplesOfItsFirstKeys(Target target) {
        Random random = new Random(1);
        List<Event> events = IntStream.range(0, 120)
                .mapToObj(i -> new Event("key " + random.nextInt(6), i / 2, i % 32))
                .toList();
        EventWindow window = Window.eventTime(ofMillis(17), ofMillis(1));
        Flux<Windowed<KeyedHistograms<String>>> windows = Flux.just(Event.columns(events))
                .transform(target.operators().samples().histogram(LAYOUT.bins(), window, 2));
        new EventModel(17, 1, 0, 2).check("two keys", all(windows), events, LAYOUT);
    }

    @OnEveryTarget
    void azureLatenciesByMachineMatchAPlainLoop(Target target) throws IOException {
        Reference layout = Reference.exponential(3);
        SampleOperators gpu = target.operators().samples();
        for (String length : List.of("long", "short")) {
            List<Event> asRecorded = Table.read("telemetry/azure-pg-latency-rw-" + length + "-B8ms.csv").stream()
                    .map(row -> new Event(
                            row.get("VM_id"),
                            Instant.parse(row.get("starttime").replace(' ', 'T') + "Z")
                                    .toEpochMilli(),
                            Double.parseDouble(row.get("value"))))
                    .toList();
            List<Event> byMonth = asRecorded.stream()
                    .sorted(Comparator.comparingLong(
                            event -> event.time() / ofDays(30).toMillis()))
                    .toList();
            long week = ofDays(7).toMillis();
            EventWindow window = Window.eventTime(ofDays(7)).lateness(ofDays(21));
            for (List<Event> events : List.of(asRecorded, byMonth)) {
                Flux<Samples<String>> source = packed(gpu, Flux.fromIterable(events));
                new EventModel(week, week, 3 * week, 2000)
                        .check(length, all(source.transform(gpu.histogram(layout.bins(), window))), events, layout);
            }
        }
    }

    @OnEveryTarget
    void thousandsOfKeysAndAMapShareOneLaunch(Target target) {
        Random random = new Random(1);
        List<Event> events = IntStream.range(0, 10_000)
                .mapToObj(i -> new Event("route " + random.nextInt(3000), 0, random.nextInt(32_000)))
                .toList();
        SampleOperators gpu = target.operators().batching(1 << 16, NEVER).samples();
        long before = target.scheduler().stats().kernelLaunches();
        Windowed<KeyedHistograms<String>> window = only(Flux.just(Event.columns(events))
                .transform(gpu.fusedMap(micros -> micros / 1000))
                .transform(gpu.histogram(LAYOUT.bins(), SECOND)));

        assertThat(target.scheduler().stats().kernelLaunches() - before).isEqualTo(target.isOpenCl() ? 1 : 0);
        assertThat(window.value().other().total()).isPositive();
        List<Event> mapped = events.stream()
                .map(event -> new Event(event.key(), 0, event.value() / 1000))
                .toList();
        EventModel.checkKeys("mapped", window.value(), mapped, 2000, LAYOUT);
    }

    @OnEveryTarget
    void eachCountWindowHasItsOwnKeys(Target target) {
        List<Event> events = IntStream.range(0, 95)
                .mapToObj(i -> new Event("key " + i / 2, -i, i % 32))
                .toList();
        List<Windowed<KeyedHistograms<String>>> windows = all(Flux.just(events.subList(0, 3), events.subList(3, 95))
                .map(Event::columns)
                .transform(target.operators()
                        .batching(33, NEVER)
                        .samples()
                        .histogram(LAYOUT.bins(), Window.count(10), 3)));

        assertThat(windows).hasSize(10);
        for (int i = 0; i < windows.size(); i++) {
            List<Event> own = events.subList(10 * i, Math.min(95, 10 * i + 10));
            EventModel.checkKeys("window " + i, windows.get(i).value(), own, 3, LAYOUT);
        }
    }

    @OnEveryTarget
    void anIdleSourceClosesItsWindows(Target target) {
        Flux<Samples<String>> source = Flux.concat(at(0, 100, 1100), at(400, 200), at(5000, 1200, 2100), at(5000, 300));
        timed(target, SECOND.lateness(ofSeconds(5)).idleTimeout(ofMillis(500)), source)
                .expectNoEvent(ofMillis(899))
                .thenAwait(ofMillis(1))
                .expectNext("0..1000: 2", "1000..2000: 1")
                .thenAwait(ofSeconds(10))
                .expectNext("2000..3000: 1, 1 late", "3000..4000: 0, 1 late")
                .verifyComplete();
    }

    @OnEveryTarget
    void oneBadClockMakesNothingLate(Target target) {
        timed(target, SECOND.maxJump(ofSeconds(2)), at(0, Long.MAX_VALUE, 100, 9_000_000, 200, 2200, 4201))
                .thenAwait()
                .expectNext("0..1000: 2, 2 ahead", "2000..3000: 1, 1 ahead")
                .verifyComplete();
    }

    @OnEveryTarget
    void aSourceIsBelievedAfterAnOutageEvenIfAStaleSampleComesFirst(Target target) {
        long day = ofDays(1).toMillis();
        Flux<Samples<String>> replay = Flux.concat(at(day, 100), at(60_000, 101), at(0, 60_100));
        timed(target, SECOND.maxJump(ofSeconds(2)), replay)
                .thenAwait(ofDays(2))
                .expectNext("0..1000: 2", "60000..61000: 1")
                .verifyComplete();
    }

    @OnEveryTarget
    void aFirstSampleFromThePastDoesNotShutOutThePresent(Target target) {
        timed(target, SECOND.maxJump(ofSeconds(2)), at(500_000, 0, 499_000, 500_000))
                .thenAwait(ofDays(1))
                .expectNext("0..1000: 1", "499000..500000: 1", "500000..501000: 1")
                .verifyComplete();
    }

    @OnEveryTarget
    void jumpsAreJudgedAlikeAtAnyBatching(Target target) {
        long[] times = {0, 10, 20, 900, 30, 130, 231, 230};
        Flux<Samples<String>> apart =
                Flux.concat(LongStream.of(times).mapToObj(time -> at(0, time)).toList());
        for (Flux<Samples<String>> source : List.of(at(0, times), apart)) {
            timed(target, SECOND.maxJump(ofMillis(100)), source)
                    .thenAwait()
                    .expectNext("0..1000: 6, 2 ahead")
                    .verifyComplete();
        }
    }

    @OnEveryTarget
    void extremeTimesStayInOrder(Target target) {
        Samples<String> samples = samples(Long.MIN_VALUE, Long.MIN_VALUE + 1, -1, 0, Long.MAX_VALUE, Long.MAX_VALUE, 0);
        for (int steps : new int[] {1, 2}) {
            EventWindow window = Window.eventTime(ofDays(steps), ofDays(1)).lateness(ofDays(365_000));
            List<Windowed<KeyedHistograms<String>>> windows = all(
                    Flux.just(samples).transform(target.operators().samples().histogram(LAYOUT.bins(), window)));

            assertThat(windows).extracting(Windowed::end).isSorted().doesNotHaveDuplicates();
            assertThat(windows.stream().mapToLong(KeyedTest::total).sum()).isEqualTo(6L * steps);
            assertThat(windows.stream().mapToLong(Windowed::late).sum()).isEqualTo(1);
        }
    }

    @OnEveryTarget
    void runningTotalsKeepTheirLateCounts(Target target) {
        timed(target, SECOND.cumulative(), at(0, 1500, 100, 3500, 200))
                .thenAwait()
                .expectNext("1000..2000: 1, 1 late", "1000..4000: 2, 2 late")
                .verifyComplete();
    }

    @OnEveryTarget
    void openWindowsComeBeforeAnError(Target target) {
        Flux<Samples<String>> source = at(0, 1500, 100).concatWith(Flux.error(new IllegalStateException("lost")));
        timed(target, SECOND.lateness(ofSeconds(9)), source)
                .thenAwait()
                .expectNext("0..1000: 1", "1000..2000: 1")
                .verifyErrorMessage("lost");
    }

    @OnEveryTarget
    void samplesWithANullKeyFailAndContributeNothing(Target target) {
        Samples<String> bad = Samples.of(new String[] {"a", null}, new long[2], new double[2]);
        timed(target, SECOND, Flux.just(samples(100), bad))
                .expectNext("0..1000: 1")
                .verifyErrorSatisfies(error -> assertThat(error)
                        .isInstanceOf(NullPointerException.class)
                        .hasMessageContaining("sample 1"));
    }

    @Test
    void columnsMustHaveOneLength() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Samples.of(new String[2], new long[3], new double[2]))
                .withMessageContaining("2 keys, 3 times and 2 values");
    }

    private static Flux<Samples<String>> packed(SampleOperators gpu, Flux<Event> events) {
        return events.transform(gpu.pack(Event::key, Event::time, Event::value));
    }

    private static Samples<String> samples(long... times) {
        return Event.columns(
                LongStream.of(times).mapToObj(time -> new Event("a", time, 1)).toList());
    }

    /** Emits samples with these times after a pause. */
    private static Flux<Samples<String>> at(long pauseMillis, long... times) {
        return Flux.defer(() -> Mono.delay(ofMillis(pauseMillis)).thenReturn(samples(times)));
    }

    private static StepVerifier.Step<String> timed(Target target, EventWindow window, Flux<Samples<String>> source) {
        SampleOperators gpu = target.operators().batching(1000, NEVER).samples();
        return StepVerifier.withVirtualTime(() -> source.transform(gpu.histogram(LAYOUT.bins(), window))
                        .map(each ->
                                each.start().toEpochMilli() + ".." + each.end().toEpochMilli() + ": " + total(each)
                                        + (each.late() > 0 ? ", " + each.late() + " late" : "")
                                        + (each.ahead() > 0 ? ", " + each.ahead() + " ahead" : "")))
                .expectSubscription();
    }

    private static long total(Windowed<KeyedHistograms<String>> window) {
        return window.value().byKey().values().stream()
                .mapToLong(Histogram::total)
                .sum();
    }
}
