package io.gpuflux.production;

import io.gpuflux.DoubleOperators;
import io.gpuflux.GpuOperators;
import io.gpuflux.histogram.Bins;
import io.gpuflux.histogram.Window;
import io.gpuflux.scheduler.Backend;
import io.gpuflux.scheduler.GpuScheduler;
import io.gpuflux.sparse.SparseMatrix;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import org.reactivestreams.Subscription;
import reactor.core.CoreSubscriber;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;
import reactor.test.subscriber.TestSubscriber;

/** What {@link HeapTest} runs in a small heap. Each scenario throws unless all is well, and prints what it saw. */
final class CrowdedHeap {
    private static final double[] BLOCK = new double[2000];

    /** A list, each of whose links is an array with the one before it in its first slot. */
    private static volatile Object[] ballast;

    private CrowdedHeap() {}

    public static void main(String[] arguments) throws InterruptedException {
        GpuScheduler scheduler = GpuScheduler.builder()
                .backend(Backend.valueOf(arguments[0]))
                .noKernelCache()
                .build();
        GpuOperators gpu = GpuOperators.on(scheduler);
        switch (arguments[1]) {
            case "filled-for-a-moment" -> filledForAMoment(gpu, Integer.parseInt(arguments[2]));
            case "filled-by-a-stream" -> filledByAStream(gpu);
            case "prefetch" -> {
                smallArraysTurnLarge(gpu.doubles());
                stalledWideVectors(gpu.doubles());
            }
            default -> throw new IllegalArgumentException(arguments[1]);
        }
        new Workload(gpu, 1).verify();
        scheduler.disposeGracefully().block(Await.PATIENCE);
        System.out.println("disposed with " + scheduler.stats().bytesInUse() + " bytes in use");
    }

    /** A busy stream whose source and subscriber allocate nothing, so that any silence is gpuflux's. */
    private static final class Busy<T> implements CoreSubscriber<T> {
        private final ToLongFunction<T> size;
        private final AtomicLong sent = new AtomicLong();
        private final AtomicLong received = new AtomicLong();
        private final AtomicInteger endings = new AtomicInteger();
        private volatile boolean stopping;
        private volatile Throwable error;

        Busy(Function<Flux<double[]>, Flux<T>> operators, ToLongFunction<T> size) {
            this.size = size;
            Flux<double[]> source = Flux.generate(sink -> {
                if (stopping) {
                    sink.complete();
                } else {
                    sent.addAndGet(BLOCK.length);
                    sink.next(BLOCK);
                }
            });
            Flux<T> results = source.transform(operators);
            Schedulers.parallel().schedule(() -> results.subscribe(this));
            Await.until("results come", () -> received.get() > 0);
        }

        @Override
        public void onSubscribe(Subscription subscription) {
            subscription.request(Long.MAX_VALUE);
        }

        @Override
        public void onNext(T value) {
            received.addAndGet(size.applyAsLong(value));
        }

        @Override
        public void onError(Throwable thrown) {
            error = thrown;
            endings.incrementAndGet();
        }

        @Override
        public void onComplete() {
            endings.incrementAndGet();
        }

        /** Returns whether it ended with an error. If not, it must have lost nothing. */
        boolean stop() {
            stopping = true;
            Await.until("the stream ends", () -> endings.get() > 0);
            if (endings.get() > 1 || (error == null ? sent.get() != received.get() : !isFromTheHeap(error))) {
                throw new AssertionError(endings + " endings, " + received + " of " + sent + " values", error);
            }
            return error != null;
        }
    }

    private static void filledForAMoment(GpuOperators gpu, int rounds) throws InterruptedException {
        DoubleOperators doubles =
                gpu.batching(3 * BLOCK.length, Duration.ofMillis(1)).doubles();
        var map = doubles.fusedMap(x -> x + 1);
        var windows = doubles.histogram(Bins.exponential(), Window.time(Duration.ofMillis(2)));
        int failed = 0;
        // On a busy machine no stream may allocate while the heap is full, and such rounds prove nothing.
        for (int round = 0; round < rounds || (failed == 0 && round < 10 * rounds); round++) {
            List<Busy<?>> streams = List.of(
                    new Busy<>(map, array -> array.length),
                    new Busy<>(map.andThen(Flux::hide).andThen(map), array -> array.length),
                    new Busy<>(windows, window -> window.value().total()));
            fillHeap();
            Thread.sleep(10L << (round % 4));
            ballast = null;
            failed += (int) streams.stream().filter(Busy::stop).count();
        }
        System.out.println(failed + " streams failed");
    }

    private static void fillHeap() {
        for (int length = 1 << 16; length > 0; length /= 16) {
            try {
                while (true) {
                    Object[] link = new Object[length];
                    link[0] = ballast;
                    ballast = link;
                }
            } catch (OutOfMemoryError full) {
                // Smaller links fill what is left.
            }
        }
    }

    /** The largest batching lets a stalled stream take more than the heap has. */
    private static void filledByAStream(GpuOperators gpu) {
        TestSubscriber<double[]> stalled =
                TestSubscriber.builder().initialRequest(0).build();
        Flux<double[]> results = Flux.<double[]>generate(sink -> sink.next(new double[8]))
                .transform(Workload.map(gpu.batching(Integer.MAX_VALUE, Duration.ofMillis(1))));
        Schedulers.parallel().schedule(() -> results.subscribe(stalled));
        // This thread too may find the heap full, so it waits without allocating.
        while (!stalled.isTerminated()) {
            LockSupport.parkNanos(1_000_000);
        }
        System.out.println("the heap is to blame " + isFromTheHeap(stalled.expectTerminalError()));
        Runtime runtime = Runtime.getRuntime();
        Await.until("its memory is free", () -> {
            System.gc();
            return runtime.totalMemory() - runtime.freeMemory() < runtime.maxMemory() / 2;
        });
    }

    private static void smallArraysTurnLarge(DoubleOperators doubles) {
        AtomicInteger made = new AtomicInteger();
        AtomicInteger most = new AtomicInteger();
        Flux.range(0, 400)
                .map(i -> {
                    most.accumulateAndGet(i < 300 ? 0 : made.incrementAndGet(), Math::max);
                    return new double[i < 300 ? 10 : 250_000];
                })
                .transform(doubles.fusedMap(x -> x + 1))
                .filter(array -> array.length > 10)
                .concatMap(array -> Mono.delay(Duration.ofMillis(2)).doOnNext(tick -> made.decrementAndGet()), 0)
                .blockLast(Await.PATIENCE);
        System.out.println("large arrays at once: " + most);
    }

    private static void stalledWideVectors(DoubleOperators doubles) throws InterruptedException {
        int rows = 1_000_000;
        double[] twos = new double[rows];
        Arrays.fill(twos, 2);
        SparseMatrix doubling = SparseMatrix.csr(
                rows,
                rows,
                IntStream.rangeClosed(0, rows).toArray(),
                IntStream.range(0, rows).toArray(),
                twos);
        AtomicInteger made = new AtomicInteger();
        TestSubscriber<Double> stalled =
                TestSubscriber.builder().initialRequest(0).build();
        Flux.range(0, 20)
                .map(i -> {
                    double[] vector = new double[rows];
                    vector[rows - 1] = made.incrementAndGet();
                    return vector;
                })
                .transform(doubles.spmv(doubling))
                .map(product -> product[rows - 1])
                .subscribe(stalled);
        Thread.sleep(200);
        System.out.println("vectors while stalled: " + made);
        stalled.request(Long.MAX_VALUE);
        stalled.block(Await.PATIENCE);
        List<Double> products = stalled.getReceivedOnNext();
        System.out.println("products " + products.size() + ", the last " + products.get(products.size() - 1));
    }

    private static boolean isFromTheHeap(Throwable error) {
        return error instanceof IllegalStateException && isOutOfMemory(error.getCause());
    }

    /** The JDK wraps the error in another if it strikes while a lambda is linked. */
    private static boolean isOutOfMemory(Throwable error) {
        return error instanceof OutOfMemoryError || (error instanceof Error && isOutOfMemory(error.getCause()));
    }
}
