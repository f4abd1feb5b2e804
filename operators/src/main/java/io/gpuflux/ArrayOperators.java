package io.gpuflux;

import io.gpuflux.histogram.Bins;
import io.gpuflux.histogram.Channels;
import io.gpuflux.histogram.Histogram;
import io.gpuflux.histogram.Window;
import io.gpuflux.histogram.Windowed;
import io.gpuflux.internal.aggregate.Aggregation;
import io.gpuflux.internal.aggregate.CompositeReducer;
import io.gpuflux.internal.aggregate.PlainAggregation;
import io.gpuflux.internal.aggregate.StatsOfEachOutlet;
import io.gpuflux.internal.aggregate.StatsReducer;
import io.gpuflux.internal.assembly.ArrayKind;
import io.gpuflux.internal.assembly.OperatorFactory;
import io.gpuflux.internal.io.ChannelLayout;
import io.gpuflux.internal.io.Inlets;
import io.gpuflux.internal.stream.Outlet;
import io.gpuflux.internal.stream.Settings;
import io.gpuflux.internal.window.HistogramOutlet;
import io.gpuflux.internal.window.WindowRule;
import io.gpuflux.measure.Stats;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Function;
import reactor.core.publisher.Flux;

/**
 * The operators that every kind of primitive array has. Immutable.
 *
 * <p><b>Arrays.</b> One array comes out for each that goes in, in order, whatever its length. Input arrays are never
 * written, and must not be changed once emitted; output arrays are the subscriber's. Arrays that are held when a stream
 * is cancelled or fails go to Reactor's discard hook.
 *
 * <p><b>Lambdas</b> for kernels give Java's results, bit for bit, but for the last bits of {@code Math}'s
 * transcendental functions, which are the same on every device: see
 * {@link io.gpuflux.scheduler.GpuScheduler.Builder#portableMath}. Captured values and arrays are read once, when the
 * operator is made, and a lambda that cannot be translated is refused then with an {@link UnsupportedLambdaException}.
 * Where Java would throw, the stream fails with that exception, after the results of all earlier elements.
 *
 * @param <A> the type of the arrays
 */
public sealed class ArrayOperators<A> permits DoubleOperators, FloatOperators, LongOperators, IntOperators {
    final OperatorFactory<A> factory;

    ArrayOperators(Settings settings, ArrayKind<A> values) {
        factory = new OperatorFactory<>(settings, values);
    }

    /** Counts the whole stream, and emits one histogram when it completes. If it fails, only the error comes. */
    public final GpuOperator<A, Histogram> histogram(Bins bins) {
        return factory.histogram(
                bins.toString(),
                factory.arraysIn(),
                List.of(bins),
                HistogramOutlet.whole(PlainAggregation.histogram(bins)));
    }

    /** Emits a histogram for each window that has a sample. */
    public final GpuOperator<A, Windowed<Histogram>> histogram(Bins bins, Window window) {
        return factory.histogram(
                bins + ", " + window,
                factory.arraysIn(),
                List.of(bins),
                HistogramOutlet.windowed(PlainAggregation.histogram(bins), (WindowRule) window));
    }

    /**
     * Counts interleaved channels in one pass, and emits at completion a histogram for each counted channel, in the
     * order of the channels.
     *
     * @throws IllegalArgumentException if no channel is counted
     */
    public final GpuOperator<A, List<Histogram>> histogram(Channels channels) {
        return channels((ChannelLayout) channels, "", HistogramOutlet::whole);
    }

    /** Does what {@link #histogram(Channels)} does for each window that has a pixel. */
    public final GpuOperator<A, Windowed<List<Histogram>>> histogram(Channels channels, Window window) {
        return channels(
                (ChannelLayout) channels,
                ", " + window,
                aggregation -> HistogramOutlet.windowed(aggregation, (WindowRule) window));
    }

    /** Takes the stats of the whole stream, and emits them when it completes. If it fails, only the error comes. */
    public final GpuOperator<A, Stats> stats() {
        return factory.stats("stats", false, HistogramOutlet.whole(new PlainAggregation<>(new StatsReducer())));
    }

    /** Emits the stats of each window that has a value. */
    public final GpuOperator<A, Windowed<Stats>> stats(Window window) {
        return factory.stats(
                "stats(" + window + ")",
                false,
                HistogramOutlet.windowed(new PlainAggregation<>(new StatsReducer()), (WindowRule)
                        Objects.requireNonNull(window, "window")));
    }

    /** Emits the stats of each array, an empty one too. */
    public final GpuOperator<A, Stats> statsOfEach() {
        return factory.stats("statsOfEach", true, new StatsOfEachOutlet());
    }

    /**
     * Passes the arrays on unchanged, and gives a consumer what a branch would emit for them, from the same crossing. It
     * fuses with the operators around it, but for an {@code spmv} after it.
     *
     * <p>The consumer runs where {@code onNext} does, and must not block. It gets the results in order, never after the
     * main results of the same input, and that of the whole stream before completion. If it or the branch throws, the
     * stream fails. Each subscription has its own windows.
     *
     * @param branch gpuflux operators on the same scheduler that fuse into one run, with no {@code spmv}. It is applied
     *     once, now, and the tap's batching and tuning hold for it
     * @throws IllegalArgumentException for any other branch
     */
    public final <R> GpuOperator<A, A> tap(Function<Flux<A>, Flux<R>> branch, Consumer<? super R> results) {
        return factory.tap(branch, results);
    }

    /**
     * Reads the remaining bytes of each buffer as values, and emits an array of those that it completes. A value may
     * straddle buffers; a stream that ends inside one fails. A buffer is copied before {@code onNext} returns, so it may
     * be pooled, and its position and byte order are left as they are.
     *
     * <p><b>The arrays end where the buffers do.</b> If a buffer ends inside a frame, the next array starts in the middle
     * of it, and an operator that goes by position, such as {@code fusedMapIndexed}, takes each value for another
     * channel's. For frames use {@link #decode(ByteOrder, int)}.
     */
    public final GpuOperator<ByteBuffer, A> decode(ByteOrder order) {
        return factory.decode(order);
    }

    /**
     * Reads buffers as {@link #decode(ByteOrder)} does, and emits frames: arrays of one length, wherever the buffers are
     * cut. A stream that ends inside a frame fails with an {@link IllegalArgumentException}, after the whole ones.
     *
     * @param length the values in a frame
     * @throws IllegalArgumentException if the length is not positive
     */
    public final GpuOperator<ByteBuffer, A> decode(ByteOrder order, int length) {
        return factory.decode(order, length);
    }

    /** Casts every value to a float, as Java does. It fuses, so values cross to a device in their own size. */
    public final GpuOperator<A, float[]> toFloats() {
        return factory.cast("toFloats", ArrayKind.FLOATS);
    }

    /** Casts every value to a double, as Java does. It fuses, so values cross to a device in their own size. */
    public final GpuOperator<A, double[]> toDoubles() {
        return factory.cast("toDoubles", ArrayKind.DOUBLES);
    }

    private <R> GpuOperator<A, R> channels(
            ChannelLayout layout, String window, Function<Aggregation<List<Histogram>>, Outlet<R>> outlet) {
        List<Bins> bins = List.copyOf(layout.counted().values());
        if (bins.isEmpty()) {
            throw new IllegalArgumentException("No channel is counted: call Channels.count for at least one");
        }
        return factory.histogram(
                layout + window,
                Inlets.channels(factory.element(), layout),
                bins,
                outlet.apply(new PlainAggregation<>(CompositeReducer.ofHistograms(bins))));
    }
}
