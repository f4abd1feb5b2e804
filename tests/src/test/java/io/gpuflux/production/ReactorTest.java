package io.gpuflux.production;

import static io.gpuflux.production.Await.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;

import io.gpuflux.GpuOperators;
import io.gpuflux.histogram.Bins;
import io.gpuflux.histogram.Window;
import io.gpuflux.testing.Invariants;
import io.gpuflux.testing.Target;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;
import reactor.core.Disposable;
import reactor.core.Disposables;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Hooks;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;
import reactor.test.StepVerifier;
import reactor.test.publisher.TestPublisher;
import reactor.test.subscriber.TestSubscriber;
import reactor.util.context.Context;

/** What Reactor's users expect of any operator. */
@ParameterizedClass
@EnumSource(names = {"JVM", "CPU_SHAPE"})
@ExtendWith(Invariants.class)
record ReactorTest(Target target) {
    @Test
    void theContextReachesTheSourceAndStopsAtAContextWrite() {
        GpuOperators gpu = target.operators();
        Flux<double[]> stream = Flux.deferContextual(context ->
                        Flux.just(new double[] {context.<Integer>get("outer"), context.<Integer>get("inner")}))
                .transform(Workload.map(gpu))
                .contextWrite(Context.of("inner", 2))
                .transform(Workload.map(gpu))
                .contextWrite(Context.of("outer", 1, "inner", -1));
        assertThat(stream.blockLast(PATIENCE)).containsExactly(7, 11);
    }

    @Test
    void operatorsFuseUnderTheDebugHook() {
        Hooks.onOperatorDebug();
        try {
            GpuOperators gpu = target.operators();
            Flux<Integer> numbers = Flux.range(0, 3);
            Flux<Double> stream = numbers.transform(gpu.doubles().pack(number -> number))
                    .transform(Workload.map(gpu))
                    .transform(gpu.doubles().unpack());
            assertThat(GpuOperators.explain(stream).segments()).hasSize(1);
            assertThat(stream.collectList().block(PATIENCE)).containsExactly(1.0, 3.0, 5.0);
        } finally {
            Hooks.resetOnOperatorDebug();
        }
    }

    @Test
    void cancelDiscardsInputThatWaitsAndResultsThatNobodyAskedFor() {
        List<double[]> discarded = new CopyOnWriteArrayList<>();
        TestPublisher<double[]> source = TestPublisher.create();
        TestSubscriber<double[]> subscriber =
                TestSubscriber.builder().initialRequest(1).build();
        source.flux()
                .transform(Workload.map(target.operators().batching(3, Duration.ofHours(1))))
                .doOnDiscard(double[].class, discarded::add)
                .subscribe(subscriber);
        source.next(new double[] {1}, new double[] {2}, new double[] {3}, new double[] {4});
        Await.until("a result comes", () -> !subscriber.getReceivedOnNext().isEmpty());
        subscriber.cancel();

        Await.until("all is discarded", () -> discarded.size() >= 3);
        source.assertCancelled();
        assertThat(discarded).map(array -> array[0]).containsExactlyInAnyOrder(5.0, 7.0, 4.0);
    }

    @Test
    void delaysAndWindowsFollowVirtualTime() {
        GpuOperators gpu = target.operators().batching(1000, Duration.ofMinutes(10));
        StepVerifier.withVirtualTime(() ->
                        Flux.just(new double[] {1}).concatWith(Mono.never()).transform(Workload.map(gpu)))
                .expectSubscription()
                .expectNoEvent(Duration.ofMinutes(10))
                .assertNext(result -> assertThat(result).containsExactly(3))
                .thenCancel()
                .verify();
        StepVerifier.withVirtualTime(() -> Flux.interval(Duration.ofMinutes(25))
                        .map(tick -> new double[] {tick})
                        .transform(gpu.doubles().histogram(Bins.even(0, 16, 16), Window.time(Duration.ofHours(1))))
                        .map(window -> window.end() + " " + window.value().sum()))
                .thenAwait(Duration.ofHours(1))
                .expectNext("1970-01-01T01:00:00Z 1.0")
                .thenAwait(Duration.ofHours(1))
                .expectNext("1970-01-01T02:00:00Z 5.0")
                .thenCancel()
                .verify();
    }

    @Test
    void retryStartsAfreshAfterTheResultsOfTheFailedAttempt() {
        AtomicInteger attempts = new AtomicInteger();
        Flux<double[]> source = Flux.defer(() -> {
            int attempt = attempts.incrementAndGet();
            return Flux.just(new double[] {attempt, attempt, attempt})
                    .concatWith(attempt < 3 ? Mono.error(new IllegalStateException()) : Mono.empty());
        });
        StepVerifier.create(
                        source.transform(target.operators().doubles().histogram(Bins.even(0, 16, 16), Window.count(2)))
                                .map(window -> window.value().sum())
                                .retry())
                .expectNext(2.0, 1.0, 4.0, 2.0, 6.0, 3.0)
                .verifyComplete();
    }

    @Test
    void aSlowSourceAndLittleDemandNeitherOverflowNorLose() {
        GpuOperators gpu = target.operators().batching(100, Duration.ofMillis(1));
        StepVerifier.withVirtualTime(
                        () -> Flux.range(0, 20)
                                .delayElements(Duration.ofSeconds(1))
                                .transform(gpu.doubles().mapItems(number -> number, x -> 2 * x + 1, (number, y) -> y)),
                        1)
                .thenAwait(Duration.ofMinutes(1))
                .expectNext(1.0)
                .expectNoEvent(Duration.ofMinutes(1))
                .thenRequest(19)
                .expectNextSequence(
                        Flux.range(1, 19).map(number -> 2.0 * number + 1).toIterable())
                .verifyComplete();
    }

    @Test
    void aFailureInMidBatchComesAfterAllEarlierResults() {
        GpuOperators gpu = target.operators().batching(5, Duration.ofHours(1));
        StepVerifier.create(Flux.range(0, 10)
                        .transform(gpu.ints().mapItems(number -> number, x -> 7 / (7 - x), (number, y) -> number)))
                .expectNext(0, 1, 2, 3, 4, 5, 6)
                .verifyError(ArithmeticException.class);
    }

    /** Results are delivered on threads that all streams share, and these streams always have another one ready. */
    @Test
    void busySubscribersOfBulkStreamsLeaveTheirThreadsToOthersToo() {
        GpuOperators gpu = target.operators();
        Disposable.Composite bulk = Disposables.composite();
        try {
            for (int i = 0; i < Schedulers.DEFAULT_POOL_SIZE; i++) {
                AtomicInteger seen = new AtomicInteger();
                bulk.add(Flux.just(new double[1 << 20])
                        .transform(Workload.map(gpu))
                        .transform(gpu.doubles().unpack())
                        .subscribe(value -> {
                            seen.incrementAndGet();
                            LockSupport.parkNanos(100_000);
                        }));
                Await.until("the bulk stream flows", () -> seen.get() > 0);
            }
            for (int i = 0; i < Schedulers.DEFAULT_POOL_SIZE; i++) {
                assertThat(Flux.just(new double[] {1})
                                .transform(Workload.map(gpu))
                                .blockLast(PATIENCE.dividedBy(3)))
                        .containsExactly(3);
            }
        } finally {
            bulk.dispose();
        }
    }
}
