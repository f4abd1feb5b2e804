package io.gpuflux.conformance;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuflux.DoubleOperators;
import io.gpuflux.GpuOperators;
import io.gpuflux.sparse.SparseMatrix;
import io.gpuflux.testing.Invariants;
import io.gpuflux.testing.Target;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import reactor.core.Disposable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;
import reactor.test.StepVerifier;
import reactor.test.publisher.TestPublisher;
import reactor.test.subscriber.TestSubscriber;

/** What is asked of upstream and how it is taken in, which no back end has a part in. */
@ExtendWith(Invariants.class)
class PrefetchTest {
    private static final int LANES = Runtime.getRuntime().availableProcessors() + 8;

    private final GpuOperators gpu = Target.JVM.operators();

    @Test
    void aSourceThatCannotWaitIsSuppliedWhileResultsAreEmitted() {
        DoubleOperators doubles = gpu.batching(1000, Duration.ZERO).doubles();
        for (int round = 0; round < 500; round++) {
            TestPublisher<double[]> source = TestPublisher.create();
            double[] one = {1};
            StepVerifier.create(source.flux().transform(doubles.unpack()))
                    .then(() -> source.next(one))
                    .expectNext(1.0)
                    .then(() -> source.emit(one, one, one, one, one, one))
                    .expectNextCount(6)
                    .verifyComplete();
        }
    }

    @Test
    void itemsThatBecomeLongVectorsArePrefetchedByWhatTheyBecome() {
        int rows = 10_000;
        SparseMatrix tall = SparseMatrix.csr(rows, 2, new int[rows + 1], new int[0], new double[0]);
        DoubleOperators doubles = gpu.batching(2, Duration.ZERO).doubles();
        AtomicLong sent = new AtomicLong();
        Flux<double[]> products = Flux.range(0, Integer.MAX_VALUE)
                .doOnNext(item -> sent.incrementAndGet())
                .transform(doubles.pack(item -> item, 2))
                .transform(doubles.spmv(tall));

        StepVerifier.create(products, 3000)
                .expectNextCount(3000)
                .expectNoEvent(Duration.ofMillis(50))
                .thenCancel()
                .verify();

        assertThat(sent.get() / 2 - 3000).isLessThan(2 * LANES);
    }

    @Test
    void anEndlessSourceDoesNotKeepTheSharedThreadThatSubscribed() {
        Flux<double[]> packed = Flux.just(100)
                .repeat()
                .concatMap(count -> Flux.range(0, count), 1)
                .transform(gpu.doubles().pack(item -> item));

        StepVerifier.create(Mono.fromSupplier(packed::subscribe)
                        .subscribeOn(Schedulers.single())
                        .doOnNext(Disposable::dispose))
                .expectNextCount(1)
                .verifyComplete();
    }

    @Test
    void theLargestBatchingStillPausesUpstream() {
        double[] array = new double[1 << 20];
        AtomicLong sent = new AtomicLong();
        TestSubscriber<Double> stalled =
                TestSubscriber.builder().initialRequest(0).build();

        Flux.range(0, 100_000)
                .map(i -> array)
                .doOnNext(each -> sent.incrementAndGet())
                .transform(gpu.batching(Integer.MAX_VALUE, Duration.ofHours(1))
                        .doubles()
                        .unpack())
                .subscribe(stalled);
        stalled.cancel();

        assertThat(sent.get()).isBetween(1L, 4L * LANES);
    }

    @Test
    void timersThatCutBatchesUnderAFastSourceLoseAndRepeatNothing() {
        int items = 3_000_000;
        var longs = gpu.batching(1 << 16, Duration.ofNanos(20_000)).longs();

        long[] packed = Flux.range(0, items)
                .transform(longs.pack(item -> item))
                .collectList()
                .map(arrays -> arrays.stream().flatMapToLong(LongStream::of).toArray())
                .block();
        long[] passed = Flux.range(0, items)
                .map(item -> new long[] {item})
                .transform(longs.unpack())
                .collectList()
                .map(values -> values.stream().mapToLong(Long::longValue).toArray())
                .block();

        long[] expected = LongStream.range(0, items).toArray();
        assertThat(Arrays.mismatch(packed, expected)).isEqualTo(-1);
        assertThat(Arrays.mismatch(passed, expected)).isEqualTo(-1);
    }
}
