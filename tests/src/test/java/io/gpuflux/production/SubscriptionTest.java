package io.gpuflux.production;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuflux.Columns;
import io.gpuflux.GpuOperator;
import io.gpuflux.GpuOperators;
import io.gpuflux.histogram.Bins;
import io.gpuflux.histogram.Samples;
import io.gpuflux.histogram.Window;
import io.gpuflux.testing.Invariants;
import io.gpuflux.testing.Target;
import java.lang.management.ManagementFactory;
import java.lang.ref.WeakReference;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import reactor.core.Disposable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Hooks;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;
import reactor.test.StepVerifier;
import reactor.test.publisher.TestPublisher;
import reactor.test.subscriber.TestSubscriber;

/** A subscription leaves the application's threads, objects and errors as Reactor's own operators do. */
@ExtendWith(Invariants.class)
class SubscriptionTest {
    private final GpuOperators gpu = Target.JVM.operators();

    /** The source stays inside a request, on a thread of Reactor's, until the stream has ended. */
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aSourceIsNotInterruptedWhenTheStreamEnds(boolean cancels) {
        AtomicBoolean inside = new AtomicBoolean();
        TestSubscriber<Double> subscriber =
                TestSubscriber.builder().initialRequest(0).build();
        CompletableFuture<Boolean> interrupted = new CompletableFuture<>();
        Runnable linger = () -> {
            inside.set(true);
            interrupted.complete(isInterruptedAfter(subscriber::isTerminatedOrCancelled));
        };
        Flux<double[]> source = Flux.range(0, 1000).map(index -> new double[1]);
        (cancels ? source.concatWith(Mono.fromRunnable(linger)) : source.doFinally(signal -> linger.run()))
                .transform(gpu.batching(1, Duration.ZERO).doubles().unpack())
                .subscribe(subscriber);

        subscriber.request(Long.MAX_VALUE);
        Await.until("the source has emitted all", inside::get);
        if (cancels) {
            subscriber.cancel();
        }

        assertThat(interrupted).succeedsWithin(Await.PATIENCE).isEqualTo(false);
    }

    @Test
    void aSubscriberIsNotInterruptedByCancel() {
        AtomicBoolean inside = new AtomicBoolean();
        AtomicBoolean cancelled = new AtomicBoolean();
        CompletableFuture<Boolean> interrupted = new CompletableFuture<>();
        Disposable stream = Flux.just(new double[1])
                .transform(Workload.map(gpu))
                .subscribe(array -> {
                    inside.set(true);
                    interrupted.complete(isInterruptedAfter(cancelled::get));
                });

        Await.until("the result comes", inside::get);
        stream.dispose();
        cancelled.set(true);

        assertThat(interrupted).succeedsWithin(Await.PATIENCE).isEqualTo(false);
    }

    @Test
    void deliveriesReachAllOfReactorsThreads() {
        Set<Thread> threads = ConcurrentHashMap.newKeySet();
        Flux<Double> stream = Flux.just(new double[1])
                .transform(gpu.doubles().unpack())
                .doOnNext(value -> threads.add(Thread.currentThread()));

        for (int i = 0; i < 50 * Schedulers.DEFAULT_POOL_SIZE; i++) {
            stream.blockLast(Await.PATIENCE);
        }

        assertThat(threads).hasSize(Schedulers.DEFAULT_POOL_SIZE);
    }

    @Test
    void requestsGrowAgainAfterOneLargeArray() {
        AtomicInteger requests = new AtomicInteger();
        TestPublisher<double[]> source = TestPublisher.create();

        StepVerifier.create(source.flux()
                        .doOnRequest(n -> requests.incrementAndGet())
                        .transform(Workload.map(gpu)))
                .then(() -> source.next(new double[1 << 20]))
                .expectNextCount(1)
                .then(() -> source.next(new double[8]))
                .expectNextCount(1)
                .then(() -> IntStream.range(0, 2000).forEach(index -> source.next(new double[8])))
                .expectNextCount(2000)
                .thenCancel()
                .verify();

        assertThat(requests).hasValueLessThan(200);
    }

    @Test
    void theVeryColumnsAndSamplesThatWereEmittedAreDiscarded() {
        GpuOperators patient = gpu.batching(1000, Duration.ofHours(1));
        List<Columns<double[]>> columns = Stream.generate(() -> Columns.of(new double[1], new double[1]))
                .limit(3)
                .toList();
        List<Samples<String>> samples =
                Stream.generate(SubscriptionTest::oneSample).limit(3).toList();

        assertDiscarded(columns, patient.doubles().fusedMapColumns((x, y) -> x + y));
        assertDiscarded(samples, patient.samples().fusedMap(x -> x + 1));
        assertDiscarded(samples, patient.samples().histogram(Bins.exponential(), Window.count(100)));
    }

    @Test
    void anIdleStreamHoldsNothingThatItWasGiven() {
        assertLetsGo(() -> new double[1], Workload.map(gpu));
        assertLetsGo(Object::new, gpu.doubles().mapItems(item -> 1, x -> x + 1, (item, y) -> y));
        assertLetsGo(
                () -> Columns.of(new double[1], new double[1]), gpu.doubles().fusedMapColumns((x, y) -> x + y));
        assertLetsGo(SubscriptionTest::oneSample, gpu.samples().histogram(Bins.exponential(), Window.count(1)));
    }

    @ParameterizedTest
    @ValueSource(strings = {"extractor", "kernel", "cancel"})
    void anErrorThatComesAfterTheEndIsDropped(String ending) {
        List<Throwable> dropped = new CopyOnWriteArrayList<>();
        TestPublisher<Integer> source = TestPublisher.createNoncompliant(TestPublisher.Violation.DEFER_CANCELLATION);
        TestSubscriber<Integer> subscriber = TestSubscriber.create();
        RuntimeException late = new IllegalStateException("late");
        source.flux()
                .transform(gpu.ints().<Integer, Integer>mapItems(item -> 7 / item, x -> 7 / (x - 1), (item, y) -> y))
                .subscribe(subscriber);
        if (ending.equals("cancel")) {
            subscriber.cancel();
        } else {
            source.next(ending.equals("extractor") ? 0 : 7);
            subscriber.block(Await.PATIENCE);
        }

        // Only this test's hook is to see it.
        Hooks.resetOnErrorDropped();
        Hooks.onErrorDropped(dropped::add);
        source.error(late);

        assertThat(dropped).containsExactly(late);
    }

    @Test
    void underVirtualTimeNoSignalOrHookComesUnderALock() {
        List<String> calls = new CopyOnWriteArrayList<>();
        Runnable check = () -> calls.add(Arrays.toString(ManagementFactory.getThreadMXBean()
                .getThreadInfo(new long[] {Thread.currentThread().getId()}, true, false)[0]
                .getLockedMonitors()));

        StepVerifier.withVirtualTime(() -> Flux.interval(Duration.ofSeconds(1))
                        .map(tick -> new double[] {tick})
                        .doOnRequest(n -> check.run())
                        .doOnCancel(check)
                        .transform(
                                gpu.batching(2, Duration.ofMillis(1)).doubles().unpack())
                        .doOnNext(value -> check.run()))
                .thenAwait(Duration.ofMillis(3500))
                .expectNext(0.0, 1.0, 2.0)
                .thenCancel()
                .verify();

        assertThat(calls).hasSizeGreaterThan(4).noneMatch(monitors -> monitors.contains("gpuflux"));
    }

    private static Samples<String> oneSample() {
        return Samples.of(new String[] {"key"}, new long[1], new double[1]);
    }

    /** Waits for the condition, and then a little longer, since the threads are given back after the last signal. */
    private static boolean isInterruptedAfter(BooleanSupplier condition) {
        Await.until("the stream has ended", condition);
        LockSupport.parkNanos(30_000_000);
        return Thread.currentThread().isInterrupted();
    }

    private static <T> void assertDiscarded(List<T> elements, GpuOperator<T, ?> operator) {
        List<Object> discarded = new ArrayList<>();

        Flux.fromIterable(elements)
                .concatWith(Flux.never())
                .transform(operator::apply)
                .doOnDiscard(Object.class, discarded::add)
                .subscribe()
                .dispose();

        assertThat(discarded)
                .zipSatisfy(elements, (actual, expected) -> assertThat(actual).isSameAs(expected));
    }

    private static <T> void assertLetsGo(Supplier<T> elements, GpuOperator<T, ?> operator) {
        TestPublisher<T> source = TestPublisher.create();
        AtomicInteger results = new AtomicInteger();
        Disposable stream = operator.apply(source.flux()).subscribe(result -> results.incrementAndGet());
        List<WeakReference<T>> given = Stream.generate(elements)
                .limit(5)
                .map(element -> {
                    source.next(element);
                    return new WeakReference<>(element);
                })
                .toList();

        Await.until("the results come", () -> results.get() == given.size());
        Await.until("the elements are collected", () -> {
            System.gc();
            return given.stream().allMatch(element -> element.refersTo(null));
        });
        assertThat(stream.isDisposed()).isFalse();
        stream.dispose();
    }
}
