package io.gpuflux.production;

import io.gpuflux.Columns;
import io.gpuflux.GpuOperators;
import io.gpuflux.Live;
import io.gpuflux.histogram.Bins;
import io.gpuflux.histogram.Channels;
import io.gpuflux.histogram.Samples;
import io.gpuflux.histogram.Window;
import io.gpuflux.measure.Measure;
import io.gpuflux.sparse.SparseMatrix;
import io.gpuflux.testing.Target;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.opentest4j.TestAbortedException;
import org.reactivestreams.Publisher;
import org.reactivestreams.tck.PublisherVerification;
import org.reactivestreams.tck.TestEnvironment;
import org.testng.SkipException;
import org.testng.annotations.BeforeMethod;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Factory;
import org.testng.annotations.Test;
import reactor.core.publisher.Flux;

/**
 * The Reactive Streams TCK, for each operator. The element types share all their signalling code, so doubles stand for
 * the rest. The TCK's subscribers are not Reactor's, so Reactor applies rule 3.9 to them, as for its own operators.
 */
public class ReactiveStreamsTest extends PublisherVerification<Object> {
    private static final long SILENCE_MILLIS = 5;
    private static final Bins BINS = Bins.even(0, 16, 16);
    private static final Channels CHANNELS = Channels.interleaved(2).count(1, BINS);
    private static final Duration MILLISECOND = Duration.ofMillis(1);

    record Total(double sum) {}

    /** Each makes one value of each number, but for the whole histograms, which make one of all. */
    enum Operator {
        MAP((gpu, numbers) -> arrays(numbers).transform(Workload.map(gpu))),
        MAP_INDEXED((gpu, numbers) -> arrays(numbers).transform(gpu.doubles().fusedMapIndexed((x, i) -> x + i))),
        MAP_TO_LONG((gpu, numbers) -> arrays(numbers).transform(gpu.doubles().fusedMapToLong(x -> (long) x))),
        MAP_COLUMNS((gpu, numbers) -> arrays(numbers)
                .map(array -> Columns.of(array, array))
                .transform(gpu.doubles().fusedMapColumns((x, y) -> x + y))),
        FILTER((gpu, numbers) -> arrays(numbers).transform(gpu.doubles().filter(x -> x > 1))),
        SCAN((gpu, numbers) -> arrays(numbers)
                .transform(gpu.doubles().fusedScan(new Total(0), (s, x) -> new Total(s.sum + x), Total::sum))),
        LIVE((gpu, numbers) -> {
            Live<SparseMatrix> matrix = Live.of(Workload.neighbours(2));
            Live<Integer> offset = Live.of(0);
            return arrays(numbers.doOnNext(offset::set).doOnNext(number -> {
                        if (number % 4 == 1) {
                            matrix.set(Workload.neighbours(2));
                        }
                    }))
                    .transform(gpu.doubles().spmv(matrix))
                    .transform(gpu.doubles().fusedMap(x -> x + offset.get()));
        }),
        DECODE_FRAMES((gpu, numbers) -> numbers.concatMapIterable(number -> List.of(3, 5))
                .map(ByteBuffer::allocate)
                .transform(gpu.shorts().decode(ByteOrder.BIG_ENDIAN, 4))
                .transform(gpu.shorts().toFloats())),
        SELECT((gpu, numbers) -> arrays(numbers).transform(gpu.doubles().select((x, i) -> x > i))),
        TAP((gpu, numbers) -> arrays(numbers)
                .transform(gpu.doubles().tap(gpu.doubles().statsOfEach(), stats -> {}))
                .transform(gpu.doubles().tap(gpu.doubles().histogram(BINS, Window.count(3)), window -> {}))),
        SPMV((gpu, numbers) -> arrays(numbers).transform(gpu.doubles().spmv(Workload.neighbours(2)))),
        HISTOGRAM((gpu, numbers) -> arrays(numbers).transform(gpu.doubles().histogram(BINS))),
        COUNT_WINDOWS((gpu, numbers) -> arrays(numbers).transform(gpu.doubles().histogram(BINS, Window.count(2)))),
        TIME_WINDOWS((gpu, numbers) -> arrays(numbers)
                .delayElements(MILLISECOND.multipliedBy(2))
                .transform(gpu.doubles().histogram(BINS, Window.time(MILLISECOND)))),
        CHANNEL_HISTOGRAMS(
                (gpu, numbers) -> arrays(numbers).transform(gpu.doubles().histogram(CHANNELS))),
        CHANNEL_WINDOWS(
                (gpu, numbers) -> arrays(numbers).transform(gpu.doubles().histogram(CHANNELS, Window.count(1)))),
        PACK((gpu, numbers) -> numbers.transform(singly(gpu).doubles().pack(number -> number))),
        PACK_FIXED((gpu, numbers) -> numbers.transform(gpu.doubles().pack(number -> number, 1))),
        PACK_COLUMNS((gpu, numbers) ->
                numbers.transform(singly(gpu).doubles().packColumns(number -> number, number -> -number))),
        UNPACK((gpu, numbers) -> numbers.map(number -> new double[] {number})
                .transform(gpu.doubles().unpack())),
        MAP_ITEMS((gpu, numbers) ->
                numbers.transform(gpu.doubles().mapItems(number -> number, x -> 2 * x + 1, (number, y) -> y))),
        ITEM_FILTER((gpu, numbers) -> numbers.concatMapIterable(number -> List.of(number, -1))
                .transform(gpu.items(Integer.class).filter(number -> number >= 0))),
        ITEM_MAP((gpu, numbers) ->
                numbers.transform(singly(gpu).items(Integer.class).fusedMap(number -> number))),
        ITEM_JOIN((gpu, numbers) ->
                numbers.transform(gpu.items(Integer.class).fusedMap(number -> number, (number, y) -> y))),
        MAP_VECTORS((gpu, numbers) -> numbers.transform(gpu.items(Integer.class)
                .mapVectors(number -> new double[] {number, 1}, Workload.map(gpu), (number, y) -> y))),
        DECODE((gpu, numbers) -> numbers.map(number -> ByteBuffer.allocate(Double.BYTES))
                .transform(gpu.doubles().decode(ByteOrder.BIG_ENDIAN))),
        PACK_SAMPLES((gpu, numbers) -> samples(singly(gpu), numbers)),
        MAP_SAMPLES((gpu, numbers) ->
                samples(singly(gpu), numbers).transform(singly(gpu).samples().fusedMap(x -> 2 * x + 1))),
        PARTIALS((gpu, numbers) -> samples(singly(gpu), numbers)
                .transform(singly(gpu).samples().partialHistograms(BINS, MILLISECOND, Window.count(1)))),
        INLINE_MAP((gpu, numbers) -> arrays(numbers).transform(Workload.map(gpu.inlineSmallBatches()))),
        INLINE_ITEMS((gpu, numbers) -> numbers.transform(
                gpu.inlineSmallBatches().doubles().mapItems(number -> number, x -> 2 * x + 1, (number, y) -> y))),
        INLINE_WINDOWS((gpu, numbers) ->
                arrays(numbers).transform(gpu.inlineSmallBatches().doubles().histogram(BINS, Window.count(2)))),
        KEYED_WINDOWS(
                (gpu, numbers) -> samples(gpu, numbers).transform(gpu.samples().histogram(BINS, Window.count(1)))),
        STATS_OF_EACH((gpu, numbers) -> arrays(numbers).transform(gpu.doubles().statsOfEach())),
        STATS_WINDOWS((gpu, numbers) -> arrays(numbers).transform(gpu.doubles().stats(Window.count(2)))),
        MEASURE((gpu, numbers) -> numbers.transform(
                gpu.items(Integer.class).measure(Window.count(1), Measure.count(number -> number > 1)))),
        MEASURE_BY_KEY((gpu, numbers) -> numbers.transform(gpu.items(Integer.class)
                .byKey(number -> number % 3)
                .measure(number -> number, Window.eventTime(MILLISECOND), Measure.stats(number -> number)))),
        EVENT_WINDOWS((gpu, numbers) ->
                samples(gpu, numbers).transform(gpu.samples().histogram(BINS, Window.eventTime(MILLISECOND))));

        private final BiFunction<GpuOperators, Flux<Integer>, Flux<?>> pipeline;

        Operator(BiFunction<GpuOperators, Flux<Integer>, Flux<?>> pipeline) {
            this.pipeline = pipeline;
        }
    }

    private final TestEnvironment environment;
    private final Operator operator;
    private final Target target;
    private GpuOperators operators;

    @Factory(dataProvider = "subjects")
    public ReactiveStreamsTest(Operator operator, Target target) {
        this(new TestEnvironment(Await.PATIENCE.toMillis() / 3, SILENCE_MILLIS, SILENCE_MILLIS), operator, target);
    }

    private ReactiveStreamsTest(TestEnvironment environment, Operator operator, Target target) {
        super(environment, 2 * SILENCE_MILLIS);
        this.environment = environment;
        this.operator = operator;
        this.target = target;
    }

    /** Only the threads that finish batches differ between back ends, so two operators run on OpenCL too. */
    @DataProvider
    public static Object[][] subjects() {
        return Stream.concat(
                        Arrays.stream(Operator.values()).map(operator -> new Object[] {operator, Target.JVM}),
                        Stream.of(Operator.MAP, Operator.COUNT_WINDOWS)
                                .map(operator -> new Object[] {operator, Target.CPU_SHAPE}))
                .toArray(Object[][]::new);
    }

    @BeforeMethod
    public void warmUp() {
        if (operators != null) {
            return;
        }
        try {
            operators = target.operators().batching(8, Duration.ZERO);
        } catch (TestAbortedException noDevice) {
            throw new SkipException(noDevice.getMessage());
        }
        Flux.from(createPublisher(1)).blockLast(Await.PATIENCE);
        if (target.isOpenCl() && target.scheduler().stats().kernelLaunches() == 0) {
            throw new AssertionError("No kernel ran");
        }
    }

    @Override
    public Publisher<Object> createPublisher(long elements) {
        return over(Flux.range(0, (int) elements));
    }

    @Override
    public Publisher<Object> createFailedPublisher() {
        return over(Flux.error(new IllegalStateException("The source failed")));
    }

    @Override
    public long maxElementsFromPublisher() {
        return operator == Operator.HISTOGRAM || operator == Operator.CHANNEL_HISTOGRAMS ? 1 : Integer.MAX_VALUE;
    }

    /** Its source waits between elements, and a thousand of them would take seconds. */
    @Override
    public boolean skipStochasticTests() {
        return operator == Operator.TIME_WINDOWS;
    }

    /** The rule says "eventually", and the TCK looks once: a batch that is still running holds its subscriber. */
    @Override
    @Test
    public void required_spec313_cancelMustMakeThePublisherEventuallyDropAllReferencesToTheSubscriber()
            throws Throwable {
        for (int attemptsLeft = 20; ; attemptsLeft--) {
            try {
                super.required_spec313_cancelMustMakeThePublisherEventuallyDropAllReferencesToTheSubscriber();
                return;
            } catch (AssertionError stillHeld) {
                if (attemptsLeft == 0) {
                    throw stillHeld;
                }
                environment.clearAsyncErrors();
            }
        }
    }

    @Override
    public String toString() {
        return operator + " on " + target;
    }

    /** Widens the type without adding an operator, whose signals would be tested in place of ours. */
    @SuppressWarnings("unchecked")
    private Publisher<Object> over(Flux<Integer> numbers) {
        return (Publisher<Object>) operator.pipeline.apply(operators, numbers);
    }

    private static Flux<double[]> arrays(Flux<Integer> numbers) {
        return numbers.map(number -> new double[] {number, 1});
    }

    private static Flux<Samples<String>> samples(GpuOperators gpu, Flux<Integer> numbers) {
        return numbers.transform(gpu.samples().pack(number -> "key", number -> number, number -> number));
    }

    private static GpuOperators singly(GpuOperators gpu) {
        return gpu.batching(1, Duration.ZERO);
    }
}
