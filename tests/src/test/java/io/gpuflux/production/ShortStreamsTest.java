package io.gpuflux.production;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuflux.DoubleOperators;
import io.gpuflux.GpuOperator;
import io.gpuflux.GpuOperators;
import io.gpuflux.IntOperators;
import io.gpuflux.histogram.Bins;
import io.gpuflux.histogram.Histogram;
import io.gpuflux.scheduler.GpuScheduler;
import io.gpuflux.sparse.SparseMatrix;
import io.gpuflux.testing.Invariants;
import io.gpuflux.testing.OnEveryOpenClTarget;
import io.gpuflux.testing.OnEveryTarget;
import io.gpuflux.testing.Target;
import java.lang.management.ManagementFactory;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.reactivestreams.Subscription;
import reactor.core.publisher.BaseSubscriber;
import reactor.core.publisher.Flux;
import reactor.core.scheduler.NonBlocking;
import reactor.test.StepVerifier;
import reactor.test.subscriber.TestSubscriber;

/** A Flux for each request: what runs on the caller's thread, and what is not done again for each assembly. */
@ExtendWith(Invariants.class)
class ShortStreamsTest {
    private static final Bins BINS = Bins.even(0, 1, 256);

    private final DoubleOperators inline =
            Target.JVM.operators().inlineSmallBatches().doubles();
    private final GpuOperator<double[], double[]> score = inline.fusedMap(x -> 1 / (1 + Math.exp(-Math.log(x))));
    private final List<Thread> threads = new CopyOnWriteArrayList<>();

    @Test
    void aSmallBatchRunsAndIsEmittedOnTheCallersThreadWithTheSameResult() {
        double[] values = new Random(1).doubles(256, 0, 50).toArray();
        Flux<Histogram> request = warm(Flux.just(values).transform(score).transform(inline.histogram(BINS)));
        long batches = Target.JVM.scheduler().stats().jvmBatches();

        Histogram counted = last(request);

        assertThat(threads).hasSize(2).containsOnly(Thread.currentThread());
        assertThat(Target.JVM.scheduler().stats().jvmBatches()).isEqualTo(batches + 1);
        DoubleOperators usual = Target.JVM.operators().doubles();
        assertThat(last(Flux.just(values).transform(score).transform(usual.histogram(BINS))))
                .isEqualTo(counted);
        assertThat(threads.subList(2, 4)).allMatch(NonBlocking.class::isInstance);
    }

    @Test
    void aLargeBatchAndWhatIsBehindItChangeThreads() {
        Flux<double[]> stream =
                warm(Flux.just(new double[1 << 18], new double[1]).transform(score));
        TestSubscriber<Integer> subscriber =
                TestSubscriber.builder().initialRequest(0).build();

        stream.doOnEach(signal -> threads.add(Thread.currentThread()))
                .map(array -> array.length)
                .subscribe(subscriber);
        subscriber.request(2);
        subscriber.block(Await.PATIENCE);

        assertThat(subscriber.getReceivedOnNext()).containsExactly(1 << 18, 1);
        assertThat(threads).hasSize(3).allMatch(NonBlocking.class::isInstance);
    }

    @Test
    void theCostOfABatchCountsAndNotOnlyItsLength() {
        SparseMatrix heavy = SparseMatrix.csr(100_000, 1, new int[100_001], new int[0], new double[0]);

        last(warm(Flux.just(new double[1]).transform(inline.spmv(heavy))));

        assertThat(threads).hasSize(2).allMatch(NonBlocking.class::isInstance);
    }

    @Test
    void theFirstBatchLeavesItsCodeToAWorker() {
        try (GpuScheduler scheduler = Target.JVM.builder().build()) {
            Flux<double[]> request = Flux.just(new double[1])
                    .transform(Workload.map(GpuOperators.on(scheduler).inlineSmallBatches()));

            last(request);
            last(request);

            assertThat(threads.get(0)).isInstanceOf(NonBlocking.class);
            assertThat(threads.get(2)).isSameAs(Thread.currentThread());
        }
    }

    /** The large batch is counted in its loops, and the small one returns buckets, which takes other loops. */
    @Test
    void anInlineBatchGeneratesTheLoopsThatItLacks() {
        try (GpuScheduler scheduler = Target.JVM.builder().build()) {
            GpuOperator<double[], Histogram> bins =
                    GpuOperators.on(scheduler).inlineSmallBatches().doubles().histogram(BINS);
            last(Flux.just(new double[1 << 16]).transform(bins));
            threads.clear();

            assertThat(last(Flux.just(new double[1]).transform(bins)).total()).isOne();

            assertThat(threads).hasSize(2).containsOnly(Thread.currentThread());
        }
    }

    @OnEveryOpenClTarget
    void aSchedulerThatMayNotUseTheJvmRunsNothingInline(Target target) {
        Flux<double[]> request = warm(Flux.just(new double[] {1})
                .transform(Workload.map(target.operators().inlineSmallBatches())));
        long before = target.scheduler().stats().deviceBatches();

        assertThat(last(request)).containsExactly(3);
        assertThat(last(request)).containsExactly(3);

        assertThat(target.scheduler().stats().deviceBatches()).isEqualTo(before + 2);
    }

    @Test
    void aFailingElementFailsAsEver() {
        IntOperators ints = Target.JVM.operators().inlineSmallBatches().ints();

        StepVerifier.create(warm(Flux.just(7, 1, 0, 2)
                        .transform(ints.<Integer, Integer>mapItems(item -> item, x -> 7 / x, (item, y) -> y))))
                .expectNext(1, 7)
                .verifyError(ArithmeticException.class);
    }

    @Test
    void operatorsThatDifferInInliningDoNotFuse() {
        Flux<double[]> mixed = Flux.<double[]>never().transform(score).transform(Workload.map(Target.JVM.operators()));

        assertThat(GpuOperators.explain(mixed).segments().get(1).boundary())
                .hasValueSatisfying(reason -> assertThat(reason).contains("inlines"));
    }

    @Test
    void anOperatorGivesEachOfItsPredecessorsItsOwnResult() {
        GpuOperator<double[], Double> unpack = inline.unpack();
        List<GpuOperator<double[], double[]>> shifts = IntStream.range(0, 40)
                .mapToObj(shift -> inline.fusedMap(x -> x + shift))
                .toList();

        new Random(1)
                .ints(200, 0, shifts.size())
                .forEach(shift -> assertThat(last(Flux.just(new double[1])
                                .transform(shifts.get(shift))
                                .transform(unpack)))
                        .isEqualTo(shift));
    }

    @Test
    void anOperatorKeepsNoneOfThoseThatItFusedWith() {
        List<WeakReference<Object>> others = List.of(useAround(score), useAround(score));

        Await.until("the other operators' data is collected", () -> {
            System.gc();
            return others.stream().allMatch(other -> other.refersTo(null));
        });
        Reference.reachabilityFence(score);
    }

    /** Fusing and planning again would take tens of kilobytes. */
    @Test
    void assemblingTheSameOperatorsAgainMakesLittleGarbage() {
        GpuOperator<double[], Histogram> bins = inline.histogram(Bins.even(0, 1, 4));
        double[] values = {1};
        Runnable request =
                () -> Flux.just(values).transform(score).transform(bins).blockLast();
        IntStream.range(0, 10).forEach(time -> request.run());
        int requests = 500;

        long before = allocatedBytes();
        IntStream.range(0, requests).forEach(time -> request.run());

        assertThat((allocatedBytes() - before) / requests).isLessThan(8000);
    }

    @Test
    void decodeReusesItsArrays() {
        ByteBuffer buffer = ByteBuffer.allocate(1 << 16);
        int buffers = 4000;
        AtomicLong garbage = new AtomicLong();
        DoubleOperators doubles =
                Target.JVM.operators().batching(1 << 14, Duration.ofHours(1)).doubles();
        Flux<ByteBuffer> source = Flux.range(0, buffers).map(index -> buffer);
        Flux<ByteBuffer> metered = Flux.from(subscriber -> source.subscribe(new BaseSubscriber<>() {
            @Override
            protected void hookOnSubscribe(Subscription subscription) {
                subscriber.onSubscribe(subscription);
            }

            @Override
            protected void hookOnNext(ByteBuffer bytes) {
                long before = allocatedBytes();
                subscriber.onNext(bytes);
                garbage.addAndGet(allocatedBytes() - before);
            }

            @Override
            protected void hookOnComplete() {
                subscriber.onComplete();
            }
        }));

        Histogram counted =
                last(metered.transform(doubles.decode(ByteOrder.BIG_ENDIAN)).transform(doubles.histogram(BINS)));

        assertThat(counted.total()).isEqualTo((long) buffers * buffer.capacity() / Double.BYTES);
        assertThat(garbage.get())
                .as("bytes allocated: under one for each double")
                .isLessThan(counted.total());
    }

    /** Reused arrays are longer than their buffers, and hold old values. Timers cut batches while they are filled. */
    @OnEveryTarget
    void whatAReusedArrayHeldBeforeIsNeverRead(Target target) {
        IntOperators ints =
                target.operators().batching(1000, Duration.ofNanos(20_000)).ints();
        Random random = new Random(1);
        List<int[]> arrays = Stream.generate(() -> random.ints(
                                random.nextInt(random.nextInt(20) == 0 ? 1500 : 300), 1, 99)
                        .toArray())
                .limit(1500)
                .toList();

        List<int[]> results = Flux.fromIterable(arrays)
                .map(array -> {
                    ByteBuffer bytes = ByteBuffer.allocate(array.length * Integer.BYTES);
                    bytes.asIntBuffer().put(array);
                    return bytes;
                })
                .transform(ints.decode(ByteOrder.BIG_ENDIAN))
                .transform(ints.fusedMap(x -> 1000 / x))
                .collectList()
                .block(Await.PATIENCE);

        assertThat(results)
                .containsExactlyElementsOf(arrays.stream()
                        .map(array -> Arrays.stream(array).map(x -> 1000 / x).toArray())
                        .toList());
    }

    /** Runs an operator between two others, and returns a reference to what the first one's function holds. */
    private WeakReference<Object> useAround(GpuOperator<double[], double[]> operator) {
        double[] data = {1};
        last(warm(Flux.just(0)
                .transform(inline.pack(index -> data[index]))
                .transform(operator)
                .transform(inline.unpack())));
        return new WeakReference<>(data);
    }

    private static long allocatedBytes() {
        return ((com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean()).getCurrentThreadAllocatedBytes();
    }

    private static <T> Flux<T> warm(Flux<T> stream) {
        GpuOperators.warmUp(stream).block(Await.PATIENCE);
        return stream;
    }

    private <T> T last(Flux<T> stream) {
        return stream.doOnEach(signal -> threads.add(Thread.currentThread())).blockLast(Await.PATIENCE);
    }
}
