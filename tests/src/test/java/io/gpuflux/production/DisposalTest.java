package io.gpuflux.production;

import static io.gpuflux.production.Await.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gpuflux.GpuOperators;
import io.gpuflux.Live;
import io.gpuflux.histogram.Bins;
import io.gpuflux.histogram.Window;
import io.gpuflux.scheduler.GpuScheduler;
import io.gpuflux.sparse.SparseMatrix;
import io.gpuflux.testing.Invariants;
import io.gpuflux.testing.Target;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.reactivestreams.Subscription;
import reactor.core.CoreSubscriber;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;
import reactor.test.StepVerifier;
import reactor.test.publisher.TestPublisher;
import reactor.test.subscriber.TestSubscriber;

/** What live streams see when their scheduler ends. */
@ParameterizedClass
@EnumSource(names = {"JVM", "CPU_SHAPE"})
@ExtendWith(Invariants.class)
class DisposalTest {
    private final Target target;
    private final GpuScheduler scheduler;
    private final GpuOperators gpu;

    DisposalTest(Target target) {
        this.target = target;
        scheduler = target.builder().build();
        gpu = GpuOperators.on(scheduler).batching(1000, Duration.ofHours(1));
    }

    @AfterEach
    void everythingIsFreed() {
        scheduler.close();
        assertThat(scheduler.stats().bytesAllocated()).isZero();
    }

    @Test
    void aSubscriberThatThrowsInOnSubscribeDoesNotHoldUpAGracefulDisposal() {
        RuntimeException thrown = new IllegalStateException("a broken subscriber");
        Flux<double[]> stream = Flux.<double[]>never().transform(Workload.map(gpu));
        CoreSubscriber<double[]> broken = new CoreSubscriber<>() {
            @Override
            public void onSubscribe(Subscription subscription) {
                throw thrown;
            }

            @Override
            public void onNext(double[] array) {}

            @Override
            public void onError(Throwable error) {}

            @Override
            public void onComplete() {}
        };

        assertThatThrownBy(() -> stream.subscribe(broken)).isSameAs(thrown);

        assertThat(scheduler.disposeGracefully().toFuture()).succeedsWithin(PATIENCE);
    }

    @Test
    void gracefulDisposalWaitsForASlowSubscriberOfAnEndedSource() {
        TestSubscriber<double[]> slow =
                TestSubscriber.builder().initialRequest(0).build();
        Flux.just(new double[] {1}, new double[] {2})
                .transform(Workload.map(gpu))
                .subscribe(slow);
        CompletableFuture<Void> disposal = scheduler.disposeGracefully().toFuture();

        StepVerifier.create(Flux.just(new double[1]).transform(Workload.map(gpu)))
                .verifyError(RejectedExecutionException.class);
        assertThat(disposal).isNotDone();

        slow.request(2);
        slow.block(PATIENCE);
        assertThat(slow.isTerminatedComplete()).isTrue();
        assertThat(slow.getReceivedOnNext()).map(array -> array[0]).containsExactly(3.0, 5.0);
        assertThat(disposal).succeedsWithin(PATIENCE);
        assertThat(scheduler.stats().kernelLaunches() > 0).isEqualTo(target.isOpenCl());
    }

    /** Streams are told one by one, so this one goes on while the disposing thread is still with an older one. */
    @Test
    void aStreamThatWasSubscribingWhenTheDisposalBeganTakesNoInput() {
        CompletableFuture<Void> subscribing = new CompletableFuture<>();
        CompletableFuture<Void> disposing = new CompletableFuture<>();
        AtomicInteger taken = new AtomicInteger();
        TestSubscriber<double[]> late = TestSubscriber.create();
        Runnable subscription = () -> Flux.just(new double[1], new double[1])
                .doOnNext(array -> taken.incrementAndGet())
                .transform(Workload.map(gpu))
                .doOnSubscribe(unused -> {
                    subscribing.complete(null);
                    assertThat(disposing).succeedsWithin(PATIENCE);
                })
                .subscribe(late);
        Flux.<double[]>never()
                .doOnCancel(() -> {
                    disposing.complete(null);
                    late.block(PATIENCE);
                })
                .transform(Workload.map(gpu))
                .subscribe(TestSubscriber.create());
        Schedulers.boundedElastic().schedule(subscription);
        assertThat(subscribing).succeedsWithin(PATIENCE);

        scheduler.disposeGracefully().block(PATIENCE);

        assertThat(taken).hasValue(0);
        assertThat(late.expectTerminalError()).isInstanceOf(RejectedExecutionException.class);
    }

    static Stream<UnaryOperator<Flux<double[]>>> boundaries() {
        return Stream.of(
                flux -> flux.map(array -> array),
                flux -> flux.publishOn(Schedulers.single()),
                flux -> flux.concatMapDelayError(array -> Mono.just(array).delayElement(Duration.ofMillis(1))));
    }

    @ParameterizedTest
    @MethodSource("boundaries")
    void anOpenSourceGetsItsResultsThroughTwoOperatorsAndThenAnError(UnaryOperator<Flux<double[]>> boundary) {
        TestPublisher<double[]> source = TestPublisher.create();
        Flux<Double> sums = source.flux()
                .transform(Workload.map(gpu))
                .transform(boundary::apply)
                .transform(gpu.doubles().histogram(Bins.even(0, 16, 16), Window.count(2)))
                .map(window -> window.value().sum());
        assertThat(GpuOperators.explain(sums).segments()).hasSize(2);
        Mono<Void> disposal = scheduler.disposeGracefully();

        StepVerifier.create(sums)
                .then(() -> source.next(new double[] {1}, new double[] {2}, new double[] {3}))
                .then(disposal::subscribe)
                .expectNext(8.0, 7.0)
                .verifyError(RejectedExecutionException.class);
        source.assertCancelled();
        disposal.block(PATIENCE);
    }

    @Test
    void theSecondOperatorTakesUpANewMatrixDuringAGracefulDisposal() {
        TestPublisher<double[]> source = TestPublisher.create();
        Live<SparseMatrix> matrix = Live.of(SparseMatrix.coo(1, 1, new int[1], new int[1], new double[] {1}));
        Flux<Double> products = source.flux()
                .transform(Workload.map(gpu))
                .map(array -> array)
                .transform(gpu.doubles().spmv(matrix))
                .map(product -> product[0]);

        StepVerifier.create(products)
                .then(() -> source.next(new double[] {1}, new double[] {2}))
                .then(() -> matrix.set(SparseMatrix.coo(1, 1, new int[1], new int[1], new double[] {10})))
                .then(scheduler.disposeGracefully()::subscribe)
                .expectNext(30.0, 50.0)
                .verifyError(RejectedExecutionException.class);
        scheduler.disposeGracefully().block(PATIENCE);
    }

    @Test
    void gracefulDisposalDoesNotWaitForAnOperatorThatHasEnded() {
        TestPublisher<double[]> later = TestPublisher.create();
        AtomicBoolean firstEnded = new AtomicBoolean();
        TestSubscriber<double[]> subscriber = TestSubscriber.create();
        Flux.just(new double[1])
                .transform(Workload.map(gpu))
                .doOnComplete(() -> firstEnded.set(true))
                .flatMap(array -> later.flux())
                .transform(Workload.map(gpu))
                .subscribe(subscriber);
        Await.until("the first operator to end", firstEnded::get);

        scheduler.disposeGracefully().block(PATIENCE);

        assertThat(subscriber.expectTerminalError()).isInstanceOf(RejectedExecutionException.class);
    }

    /** The first operator's refusal was on its way when the second was ended. {@link Invariants} sees a dropped one. */
    @Test
    void aRefusalThatCrossesAGracefulDisposalIsNotLoggedAsDropped() {
        TestPublisher<double[]> first = TestPublisher.createNoncompliant(TestPublisher.Violation.DEFER_CANCELLATION);
        TestSubscriber<double[]> subscriber = TestSubscriber.create();
        first.flux().transform(Workload.map(gpu)).subscribe(subscriber);

        scheduler.disposeGracefully().block(PATIENCE);
        first.error(new RejectedExecutionException("The GpuScheduler is disposed"));

        assertThat(subscriber.expectTerminalError()).isInstanceOf(RejectedExecutionException.class);
    }

    @Test
    void disposeFailsSubscribersThatAskForNothingAndSourcesThatNeverConnect() {
        TestSubscriber<double[]> stalled =
                TestSubscriber.builder().initialRequest(0).build();
        TestSubscriber<double[]> unconnected = TestSubscriber.create();
        Flux.just(new double[1000]).transform(Workload.map(gpu)).subscribe(stalled);
        Flux.<double[]>from(subscriber -> {}).transform(Workload.map(gpu)).subscribe(unconnected);
        CompletableFuture<Void> graceful = scheduler.disposeGracefully().toFuture();
        scheduler.dispose();

        for (TestSubscriber<double[]> subscriber :
                Stream.of(stalled, unconnected).toList()) {
            subscriber.block(PATIENCE);
            assertThat(subscriber.expectTerminalError()).isInstanceOf(RejectedExecutionException.class);
        }
        assertThat(graceful).succeedsWithin(PATIENCE);
    }
}
