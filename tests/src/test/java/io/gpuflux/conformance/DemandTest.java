package io.gpuflux.conformance;

import static io.gpuflux.conformance.Pipelines.PATIENT;
import static io.gpuflux.conformance.Pipelines.expectArrays;
import static io.gpuflux.conformance.Pipelines.results;
import static io.gpuflux.conformance.Pipelines.scale;
import static org.assertj.core.api.Assertions.assertThat;

import io.gpuflux.GpuOperator;
import io.gpuflux.GpuOperators;
import io.gpuflux.IntOperators;
import io.gpuflux.scheduler.GpuScheduler;
import io.gpuflux.testing.OnEveryTarget;
import io.gpuflux.testing.Target;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicLong;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;
import reactor.core.scheduler.Schedulers;
import reactor.test.StepVerifier;
import reactor.test.publisher.TestPublisher;
import reactor.util.context.Context;

/** Demand, prefetching, cancellation and threads. */
class DemandTest {
    private static final int BATCH = 1000;

    /** More batches than a subscription's lanes can hold, on any back end. */
    private static final int FEW_BATCHES = Runtime.getRuntime().availableProcessors() + 12;

    @OnEveryTarget
    void emitsNoMoreThanIsRequestedAndCompletesWithoutDemand(Target target) {
        GpuOperators gpu = target.operators();

        StepVerifier.create(
                        Flux.just(new double[] {1, 2, 3}, new double[] {4})
                                .transform(scale(gpu, 2))
                                .transform(gpu.doubles().unpack()),
                        0)
                .expectSubscription()
                .thenRequest(1)
                .expectNext(1.5)
                .thenRequest(2)
                .expectNext(3.5, 5.5)
                .thenRequest(1)
                .expectNext(7.5)
                .verifyComplete();
    }

    @OnEveryTarget
    void aStalledSubscriberPausesASourceOfArrays(Target target) {
        GpuOperator<double[], double[]> map = scale(target.operators().batching(BATCH, Duration.ZERO), 2);

        assertThat(greatestLead(new double[100], map)).isBetween(10L, FEW_BATCHES * 10L);
        assertThat(greatestLead(new double[0], map)).isLessThan(FEW_BATCHES * BATCH / 4);
        assertThat(greatestLead(new double[2 * FEW_BATCHES * BATCH], map)).isLessThanOrEqualTo(4);
    }

    @OnEveryTarget
    void aStalledSubscriberPausesASourceOfItems(Target target) {
        Facade<double[]> doubles =
                Facade.doubles(target.operators().batching(BATCH, Duration.ZERO).doubles());

        assertThat(greatestLead(1.0, doubles.mapItems())).isLessThan(FEW_BATCHES * BATCH);
    }

    @OnEveryTarget
    void cancelStopsUpstreamAndDiscardsWhatWasHeld(Target target) {
        IntOperators gpu = target.operators().batching(4, PATIENT).ints();
        int factor = 2;
        TestPublisher<Integer> source = TestPublisher.create();
        Sinks.Many<Integer> discarded = Sinks.many().replay().all();
        Flux<Integer> items = source.flux()
                .transform(gpu.<Integer, Integer>mapItems(i -> i, x -> x * factor - 5, (item, result) -> item));

        StepVerifier.create(items.doOnDiscard(Integer.class, discarded::tryEmitNext), 0)
                .then(() -> source.next(0, 1, 2, 3, 4, 5))
                .thenRequest(1)
                .expectNext(0)
                .thenCancel()
                .verify();

        assertThat(results(discarded.asFlux().take(5))).containsExactlyInAnyOrder(1, 2, 3, 4, 5);
        source.assertCancelled();
    }

    @OnEveryTarget
    void signalsComeOnReactorsParallelScheduler(Target target) {
        List<String> threads = new CopyOnWriteArrayList<>();

        StepVerifier.create(Flux.just(new double[3])
                        .repeat(9)
                        .transform(scale(target.operators().batching(3, PATIENT), 2))
                        .doOnEach(signal -> threads.add(Thread.currentThread().getName())))
                .expectNextCount(10)
                .verifyComplete();

        assertThat(threads).hasSize(11).allMatch(name -> name.startsWith("parallel-"));
    }

    @OnEveryTarget
    void aBlockingSourceWorksWithSubscribeOn(Target target) {
        Flux<double[]> blocking = Flux.range(0, 200)
                .map(i -> Mono.just(new double[10]).hide().block())
                .subscribeOn(Schedulers.boundedElastic());

        StepVerifier.create(blocking.transform(scale(target.operators().batching(10, PATIENT), 2)))
                .expectNextCount(200)
                .verifyComplete();
    }

    @OnEveryTarget
    void theSubscribersContextReachesUpstream(Target target) {
        Flux<double[]> source = Flux.deferContextual(context -> Flux.just(new double[] {context.<Double>get("value")}));

        expectArrays(
                source.transform(scale(target.operators(), 2)).contextWrite(Context.of("value", 4.0)),
                List.of(List.of(7.5)));
    }

    @OnEveryTarget
    void disposingTheSchedulerFailsLiveAndLaterSubscribers(Target target) {
        try (GpuScheduler scheduler = target.builder().build()) {
            TestPublisher<double[]> source = TestPublisher.create();
            Flux<double[]> mapped =
                    source.flux().transform(scale(GpuOperators.on(scheduler).tuning(target.tuning()), 2));

            StepVerifier.create(mapped, 1)
                    .then(() -> source.next(new double[1]))
                    .expectNextCount(1)
                    .then(() -> source.next(new double[1]))
                    .then(scheduler::dispose)
                    .verifyError(RejectedExecutionException.class);
            source.assertCancelled();
            StepVerifier.create(mapped).verifyError(RejectedExecutionException.class);
        }
    }

    /** Returns how far an endless source got ahead of a subscriber that takes five elements, one by one. */
    private static <T> long greatestLead(T element, GpuOperator<T, ?> operator) {
        AtomicLong lead = new AtomicLong();
        AtomicLong greatest = new AtomicLong();
        Flux<T> endless = Flux.generate(sink -> {
            greatest.accumulateAndGet(lead.incrementAndGet(), Math::max);
            sink.next(element);
        });
        StepVerifier.Step<?> steps =
                StepVerifier.create(endless.transform(operator).doOnNext(result -> lead.decrementAndGet()), 0);
        // A task runs only once subscribe has returned, so the subscriber stalls until prefetching has stopped.
        steps = steps.then(() -> assertThat(lead.get()).isPositive());
        for (int taken = 0; taken < 5; taken++) {
            steps = steps.thenRequest(1).expectNextCount(1);
        }
        steps.thenCancel().verify();
        return greatest.get();
    }
}
