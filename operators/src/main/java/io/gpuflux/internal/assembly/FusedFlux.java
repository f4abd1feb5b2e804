package io.gpuflux.internal.assembly;

import io.gpuflux.internal.stream.Chain;
import io.gpuflux.internal.stream.FusedSubscriber;
import io.gpuflux.internal.stream.Inlet;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import reactor.core.CoreSubscriber;
import reactor.core.Scannable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.FluxOperator;
import reactor.core.publisher.Operators;

/** The one Flux operator: a chain over a source. Immutable, so fusing makes a new one and leaves the old one usable. */
public final class FusedFlux<A, B> extends FluxOperator<A, B> {
    private final Chain<A, B> chain;
    private final boolean positional;
    private final @Nullable String boundary;
    private final boolean unpredictableLengths;

    /** What users hold: this, or under automatic context propagation Reactor's wrappers around it. */
    private final Flux<B> published;

    private FusedFlux(
            Flux<? extends A> source,
            Chain<A, B> chain,
            boolean positional,
            @Nullable String boundary,
            boolean packedUpstream) {
        super(source);
        this.chain = chain;
        this.positional = positional;
        this.boundary = boundary;
        Inlet.Kind kind = chain.inlet().kind();
        this.unpredictableLengths = chain.outlet().passesArrays()
                && (kind == Inlet.Kind.ITEMS || (kind == Inlet.Kind.ARRAYS && packedUpstream));
        this.published = Flux.from(this);
    }

    static <A, B> Flux<B> publish(
            Flux<? extends A> source, ChainOperator<A, B> operator, @Nullable String boundary, boolean packedUpstream) {
        return new FusedFlux<>(source, operator.chain(), operator.positional(), boundary, packedUpstream).published;
    }

    /**
     * Returns the operator that a flux comes straight from, if it is ours. Only the tracing steps of Reactor's debug
     * mode are passed over; a wrapper counts only if it is the very one that was published, since a user's
     * {@code contextWrite} has the same class.
     */
    static @Nullable FusedFlux<?, ?> adjacentTo(Flux<?> flux) {
        FusedFlux<?, ?> nearest = nearestTo(flux);
        for (Scannable step = Scannable.from(flux); nearest != null && step != null; step = step.scan(Attr.PARENT)) {
            if (step.equals(nearest.published) || step.equals(nearest)) {
                return nearest;
            }
            if (!Boolean.TRUE.equals(step.scanUnsafe(Attr.ACTUAL_METADATA))) {
                return null;
            }
        }
        return null;
    }

    /**
     * Takes a user's function of a flux apart, and returns an operator for each fused run in it, from its argument down.
     *
     * @param refusal makes the exception for a function that is not just our operators, from the reason
     */
    static <A> List<ChainOperator<?, ?>> runsOf(
            Function<Flux<A>, ? extends Flux<?>> function, Function<String, RuntimeException> refusal) {
        Flux<A> input = Flux.<A>never().hide();
        Deque<ChainOperator<?, ?>> runs = new ArrayDeque<>();
        Flux<?> at = function.apply(input);
        while (!input.equals(at)) {
            FusedFlux<?, ?> fused = at == null ? null : adjacentTo(at);
            if (fused == null) {
                throw refusal.apply(
                        at == null ? "it returned null" : Scannable.from(at).stepName() + " is not one of gpuflux's");
            }
            runs.addFirst(new ChainOperator<>(fused.chain, fused.positional));
            at = fused.source;
        }
        return List.copyOf(runs);
    }

    private static @Nullable FusedFlux<?, ?> nearestTo(Publisher<?> pipeline) {
        for (Scannable step = Scannable.from(pipeline); step != null; step = step.scan(Attr.PARENT)) {
            if (step instanceof FusedFlux<?, ?> fused) {
                return fused;
            }
        }
        return null;
    }

    /** Returns our operators in a pipeline and all its branches, from the sources down. */
    public static List<FusedFlux<?, ?>> allIn(Publisher<?> pipeline) {
        return PipelineSteps.of(pipeline).stream()
                .filter(FusedFlux.class::isInstance)
                .<FusedFlux<?, ?>>map(step -> (FusedFlux<?, ?>) step)
                .toList();
    }

    <C> Flux<C> extendedTo(Chain<A, C> longer, boolean byPositional) {
        return new FusedFlux<>(source, longer, positional || byPositional, boundary, unpredictableLengths).published;
    }

    public Chain<A, B> chain() {
        return chain;
    }

    /** Returns why this is not fused with the nearest of our operators further up, if there is one. */
    public Optional<String> boundary() {
        if (boundary != null || allIn(source).isEmpty()) {
            return Optional.ofNullable(boundary);
        }
        return Optional.of("another operator stands between them: "
                + Scannable.from(source).stepName());
    }

    boolean hasUnpredictableLengths() {
        return unpredictableLengths;
    }

    @Override
    public void subscribe(CoreSubscriber<? super B> actual) {
        FusedSubscriber<A, B> subscriber;
        try {
            // Reactor 3.6 shows that automatic context propagation is on only by wrapping other libraries' publishers.
            subscriber = new FusedSubscriber<>(actual, chain, !equals(published));
        } catch (RuntimeException | VirtualMachineError refused) {
            refuse(actual, FusedSubscriber.deliverable(refused));
            return;
        }
        subscriber.subscribeTo(source);
    }

    /** Unlike {@link Operators#error}, it tells nothing to one that has cancelled, where the error would be logged. */
    private static void refuse(CoreSubscriber<?> actual, Throwable reason) {
        Operators.DeferredSubscription subscription = new Operators.DeferredSubscription();
        actual.onSubscribe(subscription);
        if (!Boolean.TRUE.equals(subscription.scan(Attr.CANCELLED))) {
            actual.onError(reason);
        }
    }

    @Override
    @SuppressWarnings("rawtypes") // Scannable declares it so.
    public @Nullable Object scanUnsafe(Attr key) {
        return key == Attr.RUN_STYLE ? Attr.RunStyle.ASYNC : super.scanUnsafe(key);
    }

    @Override
    public String stepName() {
        return chain.name();
    }
}
