package io.gpuflux;

import io.gpuflux.internal.assembly.ArrayKind;
import io.gpuflux.internal.assembly.FusedFlux;
import io.gpuflux.internal.stream.Settings;
import io.gpuflux.scheduler.GpuScheduler;
import io.gpuflux.scheduler.Tuning;
import io.gpuflux.scheduler.internal.dispatch.Engine;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.OptionalInt;
import java.util.concurrent.TimeUnit;
import org.reactivestreams.Publisher;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/**
 * Where operators come from: a scheduler, with a way of batching and a tuning. Immutable, cheap to make, and safe to
 * share.
 *
 * <pre>{@code
 * DoubleOperators gpu = GpuOperators.on(scheduler).doubles();
 * requests.transform(gpu.pack(Request::nanos))
 *         .transform(gpu.fusedMap(nanos -> nanos / 1e6))
 *         .transform(gpu.histogram(Bins.exponential(5), Window.time(Duration.ofSeconds(1))));
 * }</pre>
 */
public final class GpuOperators {
    private static final Duration DEFAULT_MAX_DELAY = Duration.ofMillis(1);

    private final Settings settings;

    private GpuOperators(Settings settings) {
        this.settings = settings;
    }

    /** Returns operators that run on a scheduler, in batches that suit its devices and wait at most 1 ms. */
    public static GpuOperators on(GpuScheduler scheduler) {
        Engine engine = (Engine) Objects.requireNonNull(scheduler, "scheduler");
        return new GpuOperators(
                new Settings(engine, OptionalInt.empty(), DEFAULT_MAX_DELAY.toNanos(), Tuning.defaults(), false));
    }

    /**
     * Returns a copy with other batching. Of all results, only the last bits of a histogram's sum depend on it.
     *
     * @param maxValues the most values in a batch, rounded up to whole vectors for spmv. Batches hold at most 2^22, and fewer where
     *     memory is short. A subscription prefetches a few batches' worth
     * @param maxDelay how long a value waits for others. After that its batch leaves as soon as a device can take it,
     *     and grows until then
     * @throws IllegalArgumentException if {@code maxValues} is not positive or {@code maxDelay} is negative
     */
    public GpuOperators batching(int maxValues, Duration maxDelay) {
        if (maxValues < 1) {
            throw new IllegalArgumentException("maxValues must be positive, not " + maxValues);
        }
        if (maxDelay.isNegative()) {
            throw new IllegalArgumentException("maxDelay must not be negative, but is " + maxDelay);
        }
        // Schedulers add the delay to their clock, which must not overflow.
        long nanos = Math.min(TimeUnit.NANOSECONDS.convert(maxDelay), Long.MAX_VALUE / 4);
        return new GpuOperators(new Settings(
                settings.engine(), OptionalInt.of(maxValues), nanos, settings.tuning(), settings.inline()));
    }

    /** Returns a copy with another tuning. */
    public GpuOperators tuning(Tuning tuning) {
        return new GpuOperators(new Settings(
                settings.engine(),
                settings.maxValues(),
                settings.maxDelayNanos(),
                Objects.requireNonNull(tuning, "tuning"),
                settings.inline()));
    }

    /**
     * Returns a copy for short streams, such as one for each request. A batch that would cost less than a change of
     * thread, and has nothing ahead of it, runs on the JVM and is emitted on the thread that completed it, which is
     * mostly upstream's. So is the end of the stream, if nothing is ahead of it. All other signals stay on
     * {@link Schedulers#parallel()}. Results are the same.
     *
     * <p>A pipeline's first batch still goes to the scheduler's threads, which generate its code, unless it has had a
     * {@link #warmUp}. So does every batch of a scheduler that may not use the JVM. An inline batch generates code itself
     * only if it needs loops that are missing: a histogram's other set, which {@code warmUp} would have made, or loops
     * that have left the scheduler's cache.
     */
    public GpuOperators inlineSmallBatches() {
        return new GpuOperators(new Settings(
                settings.engine(), settings.maxValues(), settings.maxDelayNanos(), settings.tuning(), true));
    }

    /** Returns the operators on arrays of doubles. */
    public DoubleOperators doubles() {
        return new DoubleOperators(settings);
    }

    /** Returns the operators on arrays of floats. */
    public FloatOperators floats() {
        return new FloatOperators(settings);
    }

    /** Returns the operators on arrays of longs. */
    public LongOperators longs() {
        return new LongOperators(settings);
    }

    /** Returns the operators on arrays of ints. */
    public IntOperators ints() {
        return new IntOperators(settings);
    }

    /** Returns histograms of shorts, from -32,768 to 32,767. */
    public ArrayOperators<short[]> shorts() {
        return new ArrayOperators<>(settings, ArrayKind.SHORTS);
    }

    /** Returns histograms of shorts read as 0 to 65,535. */
    public ArrayOperators<short[]> unsignedShorts() {
        return new ArrayOperators<>(settings, ArrayKind.UNSIGNED_SHORTS);
    }

    /** Returns histograms of bytes, from -128 to 127. */
    public ArrayOperators<byte[]> bytes() {
        return new ArrayOperators<>(settings, ArrayKind.BYTES);
    }

    /** Returns histograms of bytes read as 0 to 255. */
    public ArrayOperators<byte[]> unsignedBytes() {
        return new ArrayOperators<>(settings, ArrayKind.UNSIGNED_BYTES);
    }

    /**
     * Returns the operators on your own objects, whose lambdas take the item itself.
     *
     * @param type the items' class, or an interface or a superclass. Its methods are inlined only where they are final
     */
    public <T> ItemOperators<T> items(Class<T> type) {
        return new ItemOperators<>(settings, Objects.requireNonNull(type, "type"));
    }

    /** Returns the operators on keyed, time-stamped values. */
    public SampleOperators samples() {
        return new SampleOperators(settings);
    }

    /**
     * Describes the gpuflux operators of a pipeline, without subscribing, building or running anything. It sees all the
     * sources of operators such as {@code zip} and {@code merge}, but not what a function makes only on subscription:
     * inside {@code defer}, {@code flatMap} or {@code publish(function)}.
     *
     * @throws IllegalArgumentException if a device cannot run the tuning
     */
    public static Explanation explain(Publisher<?> flux) {
        return new Explanation(FusedFlux.allIn(Objects.requireNonNull(flux, "flux")));
    }

    /**
     * Builds the kernels of the operators that {@link #explain} finds, without subscribing to the pipeline. They serve
     * every pipeline of the same code, whatever its source and captured values. If it finds no operator, it logs
     * a warning.
     *
     * @return a {@code Mono} that starts the builds when subscribed to, and completes when they have all succeeded
     */
    public static Mono<Void> warmUp(Publisher<?> flux) {
        List<FusedFlux<?, ?>> operators = FusedFlux.allIn(Objects.requireNonNull(flux, "flux"));
        if (operators.isEmpty()) {
            System.getLogger(GpuOperators.class.getName())
                    .log(
                            System.Logger.Level.WARNING,
                            "warmUp found no gpuflux operator, and builds nothing. It cannot see inside defer, flatMap"
                                    + " or publish(function): give it those operators applied to Flux.never().");
        }
        return Flux.fromIterable(operators)
                .filter(fused -> !fused.chain().plan().stages().isEmpty())
                .flatMap(fused -> {
                    Settings settings = fused.chain().settings();
                    return Mono.fromFuture(
                            settings.engine().warmUp(fused.chain().plan(), settings.tuning()), true);
                })
                .then()
                .publishOn(Schedulers.parallel());
    }
}
