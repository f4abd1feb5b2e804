package io.gpuflux.production;

import static io.gpuflux.production.Await.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;

import io.gpuflux.GpuOperator;
import io.gpuflux.GpuOperators;
import io.gpuflux.LongOperators;
import io.gpuflux.scheduler.Backend;
import io.gpuflux.scheduler.GpuScheduler;
import io.gpuflux.scheduler.internal.dispatch.Dispatcher;
import io.gpuflux.scheduler.internal.dispatch.Setup;
import io.gpuflux.scheduler.internal.jvm.JvmDevice;
import io.gpuflux.scheduler.internal.math.MathLibrary;
import io.gpuflux.testing.Invariants;
import io.gpuflux.testing.Target;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.reactivestreams.Publisher;
import reactor.core.Disposable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;
import reactor.core.scheduler.Scheduler;
import reactor.core.scheduler.Schedulers;
import reactor.test.subscriber.TestSubscriber;

/** One race in each test. Whoever wins, each item is either delivered, in order, or discarded, exactly once. */
@ExtendWith(Invariants.class)
class RaceTest {
    private static final int ROUNDS = 3000;
    private static final int ITEMS = 5;
    private static final int MANY_ITEMS = 500_000;
    private static final int FAST_PATH_RACES = 50;
    private static final int BURSTS = 200;

    /** On a busy machine the other thread may need this one's core. */
    private static final long LONGEST_SPIN_NANOS = 200_000;

    private final Random random = new Random(1);
    private final JvmDevice loops = new JvmDevice(2);
    private final AtomicInteger itemsRead = new AtomicInteger();

    @ParameterizedTest
    @EnumSource(names = {"JVM", "CPU_SHAPE"})
    void requestsRaceEachOtherAndCompletion(Target target) {
        GpuOperator<Integer, Integer> operator = identity(target.operators());
        for (int round = 0; round < ROUNDS; round++) {
            Run run = new Run(operator, 0);
            race(() -> run.subscriber.request(2), () -> {
                run.subscriber.request(ITEMS - 2);
                run.emitAll();
            });
            run.subscriber.block(PATIENCE);
            assertThat(run.subscriber.isTerminatedComplete()).isTrue();
            assertThat(run.subscriber.getReceivedOnNext()).hasSize(ITEMS);
            run.verify();
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"JVM", "CPU_SHAPE"})
    void cancelRacesRequestsAndResults(Target target) {
        GpuOperator<Integer, Integer> operator = identity(target.operators());
        for (int round = 0; round < ROUNDS; round++) {
            Run run = new Run(operator, 1);
            run.emitAll();
            if (round % 10 == 0) {
                Await.until(
                        "a result comes",
                        () -> !run.subscriber.getReceivedOnNext().isEmpty());
            }
            race(() -> run.subscriber.request(ITEMS), run.subscriber::cancel);
            run.verify();
        }
    }

    @Test
    void cancelRacesItemsAndCompletion() {
        GpuOperator<Integer, Integer> operator = identity(Target.JVM.operators());
        for (int round = 0; round < ROUNDS; round++) {
            Run run = new Run(operator, ITEMS);
            race(run.subscriber::cancel, run::emitAll);
            run.verify();
        }
    }

    @Test
    void requestsAndCancelRaceBatchesThatRunInline() {
        GpuOperator<Integer, Integer> operator = identity(Target.JVM.operators().inlineSmallBatches());
        GpuOperators.warmUp(Flux.<Integer>never().transform(operator)).block(PATIENCE);
        Run alone = new Run(operator, ITEMS);
        alone.emitAll();
        assertThat(alone.subscriber.isTerminatedComplete()).as("ran inline").isTrue();

        for (int round = 0; round < ROUNDS; round++) {
            Run run = new Run(operator, 2);
            boolean cancels = round % 2 == 0;
            race(cancels ? run.subscriber::cancel : () -> run.subscriber.request(ITEMS), run::emitAll);
            if (cancels) {
                run.verify();
            } else {
                run.verifyEnd();
            }
        }
    }

    @Test
    void disposeRacesSubscriptionItemsAndCompletion() {
        for (int round = 0; round < ROUNDS; round++) {
            GpuScheduler scheduler = newScheduler();
            Run run = new Run(ITEMS);
            GpuOperator<Integer, Integer> operator = identity(GpuOperators.on(scheduler));
            race(scheduler::dispose, () -> run.subscribe(operator).emitAll());
            run.verifyEnd();
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void gracefulDisposalRacesSubscriptionItemsAndCompletion(boolean twoOperators) {
        List<Mono<Void>> disposals = new ArrayList<>();
        for (int round = 0; round < ROUNDS; round++) {
            GpuScheduler scheduler = newScheduler();
            Run run = new Run(ITEMS);
            GpuOperators gpu = GpuOperators.on(scheduler);
            GpuOperator<Integer, Integer> first = identity(gpu);
            GpuOperator<Integer, Integer> second = gpu.doubles().mapItems(Integer::doubleValue, x -> x, (i, x) -> i);
            Function<Flux<Integer>, Flux<Integer>> operator = items ->
                    twoOperators ? items.transform(first).map(item -> item).transform(second) : items.transform(first);
            race(
                    () -> disposals.add(
                            Mono.fromFuture(scheduler.disposeGracefully().toFuture())),
                    () -> run.subscribe(operator).emitAll());
            run.verifyEnd();
            // Of the items that the operator read, only the one that met the disposal may have been refused.
            assertThat(run.subscriber.getReceivedOnNext()).hasSizeGreaterThanOrEqualTo(itemsRead.getAndSet(0) - 1);
        }
        Mono.when(disposals).block(PATIENCE);
    }

    /**
     * An item that takes the batcher's lock first reads the clock, so one that did not read it came in with no lock. The
     * race counts only where such an item was the last to get in.
     */
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void cancelAndDisposeRaceItemsThatTakeNoLock(boolean disposes) {
        ClockSpy clock = new ClockSpy();
        Schedulers.Snapshot usual = Schedulers.setFactoryWithSnapshot(clock);
        try {
            for (int round = 0, met = 0; met < FAST_PATH_RACES; round++) {
                assertThat(round)
                        .as("rounds, of which %d met the fast path", met)
                        .isLessThan(ROUNDS);
                GpuScheduler scheduler = disposes ? newScheduler() : Target.JVM.scheduler();
                Run run = new Run(identity(GpuOperators.on(scheduler), 1 << 20, Duration.ofHours(1)), 0);
                AtomicBoolean lastTookNoLock = new AtomicBoolean();
                Runnable end = disposes ? scheduler::dispose : run.subscriber::cancel;
                Runnable endInMidStream = () -> {
                    Await.until("items flow", () -> run.taken.size() > ITEMS);
                    end.run();
                };
                race(endInMidStream, () -> {
                    for (int item = 0; item < MANY_ITEMS; item++) {
                        int reads = clock.reads.get();
                        run.source.tryEmitNext(new int[] {item});
                        if (run.taken.size() <= item || !run.discarded.isEmpty()) {
                            return;
                        }
                        lastTookNoLock.set(clock.reads.get() == reads);
                    }
                    lastTookNoLock.set(false);
                });
                Await.until("each item is discarded", () -> run.discarded.size() >= run.taken.size());
                assertThat(run.discarded.stream().sorted().toList()).isEqualTo(List.copyOf(run.taken));
                met += lastTookNoLock.get() ? 1 : 0;
            }
        } finally {
            Schedulers.resetFrom(usual);
        }
    }

    /** Timers cut batches that items enter with no fence. After each burst the source is quiet until all has come. */
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void timersRaceAFastStreamOfItems(boolean kept) {
        GpuOperators gpu = Target.JVM.operators().batching(1 << 16, Duration.ofNanos(100_000));
        LongOperators longs = gpu.longs();
        Sinks.Many<Flux<Integer>> bursts = Sinks.many().unicast().onBackpressureBuffer();
        AtomicInteger inOrder = new AtomicInteger();
        CompletableFuture<?> end = bursts.asFlux()
                .concatMap(burst -> burst)
                .transform(items -> kept
                        ? items.transform(
                                gpu.items(Integer.class).fusedMap(i -> i + 1, (i, next) -> new long[] {(long) next}))
                        : items.transform(longs.pack(Integer::longValue)).transform(longs.fusedMap(x -> x + 1)))
                .doOnNext(array -> inOrder.addAndGet(requireCountingUp(array, inOrder.get() + 1)))
                .then()
                .toFuture();

        for (int burst = 0; burst < BURSTS; burst++) {
            int first = inOrder.get();
            int items = random.nextInt(1, MANY_ITEMS / 5);
            bursts.tryEmitNext(Flux.range(first, items));
            Await.until("the burst has come", () -> inOrder.get() >= first + items || end.isDone());
        }
        bursts.tryEmitComplete();

        assertThat(end).succeedsWithin(PATIENCE);
    }

    private static int requireCountingUp(long[] array, long first) {
        assertThat(Arrays.mismatch(
                        array, LongStream.range(first, first + array.length).toArray()))
                .as("the first wrong place in the array from %d", first)
                .isEqualTo(-1);
        return array.length;
    }

    /** They share their compiled loops, which would cost far more than a race. */
    private GpuScheduler newScheduler() {
        return new Dispatcher(new Setup(
                Backend.JVM,
                MathLibrary.JAVA,
                List.of(),
                Map.of(),
                List.of(),
                loops,
                Long.MAX_VALUE,
                Setup.Timing.of(PATIENCE)));
    }

    /** The first starts up to 65 us after the second, so that over many rounds it meets each of the second's steps. */
    private void race(Runnable first, Runnable second) {
        AtomicBoolean started = new AtomicBoolean();
        long lag = random.nextInt(1 << random.nextInt(8, 17));
        CompletableFuture<Void> other = CompletableFuture.runAsync(
                () -> {
                    started.set(true);
                    second.run();
                },
                Schedulers.boundedElastic()::schedule);
        spin(started::get, LONGEST_SPIN_NANOS);
        spin(() -> false, lag);
        first.run();
        other.join();
    }

    private static void spin(BooleanSupplier done, long nanos) {
        for (long start = System.nanoTime(); !done.getAsBoolean() && System.nanoTime() - start < nanos; ) {
            Thread.onSpinWait();
        }
    }

    private GpuOperator<Integer, Integer> identity(GpuOperators operators) {
        return identity(operators, 2, Duration.ZERO);
    }

    private GpuOperator<Integer, Integer> identity(GpuOperators operators, int maxValues, Duration maxDelay) {
        return operators
                .batching(maxValues, maxDelay)
                .doubles()
                .mapItems(this::read, x -> 2 * x + 1, (item, y) -> y == 2 * item + 1 ? item : -1);
    }

    private double read(Integer item) {
        itemsRead.incrementAndGet();
        return item;
    }

    /** Gives Reactor a parallel scheduler that counts the readings of its clock. */
    private static final class ClockSpy implements Schedulers.Factory {
        final AtomicInteger reads = new AtomicInteger();

        @Override
        public Scheduler newParallel(int parallelism, ThreadFactory threads) {
            Scheduler real = Schedulers.Factory.super.newParallel(parallelism, threads);
            return new Scheduler() {
                @Override
                public long now(TimeUnit unit) {
                    reads.incrementAndGet();
                    return real.now(unit);
                }

                @Override
                public Disposable schedule(Runnable task) {
                    return real.schedule(task);
                }

                @Override
                public Worker createWorker() {
                    return real.createWorker();
                }

                @Override
                public void dispose() {
                    real.dispose();
                }
            };
        }
    }

    private static final class Run {
        final TestSubscriber<Integer> subscriber;
        final Queue<Integer> discarded = new LinkedBlockingQueue<>();
        private final Queue<Integer> taken = new LinkedBlockingQueue<>();
        private final Sinks.Many<int[]> source = Sinks.many().unicast().onBackpressureBuffer();

        Run(long demand) {
            subscriber = TestSubscriber.builder().initialRequest(demand).build();
        }

        Run(GpuOperator<Integer, Integer> operator, long demand) {
            this(demand);
            subscribe(operator);
        }

        /** The source's own elements have another type, so that what it discards itself is not counted. */
        Run subscribe(Function<Flux<Integer>, ? extends Publisher<Integer>> operator) {
            Flux<Integer> items = source.asFlux().map(box -> box[0]).doOnNext(taken::add);
            items.transform(operator).doOnDiscard(Integer.class, discarded::add).subscribe(subscriber);
            return this;
        }

        void emitAll() {
            for (int item = 0; item < ITEMS; item++) {
                source.tryEmitNext(new int[] {item});
            }
            source.tryEmitComplete();
        }

        void verifyEnd() {
            subscriber.block(PATIENCE);
            if (subscriber.isTerminatedComplete()) {
                assertThat(subscriber.getReceivedOnNext()).hasSize(ITEMS);
            } else {
                assertThat(subscriber.expectTerminalError()).isInstanceOf(RejectedExecutionException.class);
            }
            verify();
        }

        void verify() {
            Await.until(
                    "each item is delivered or discarded",
                    () -> subscriber.getReceivedOnNext().size() + discarded.size() >= taken.size());
            List<Integer> received = subscriber.getReceivedOnNext();
            assertThat(received)
                    .isEqualTo(IntStream.range(0, received.size()).boxed().toList());
            assertThat(Stream.concat(received.stream(), discarded.stream()))
                    .doesNotHaveDuplicates()
                    .isSubsetOf(taken);
            assertThat(subscriber.getProtocolErrors()).isEmpty();
        }
    }
}
