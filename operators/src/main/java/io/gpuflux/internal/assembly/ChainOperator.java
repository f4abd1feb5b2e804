package io.gpuflux.internal.assembly;

import io.gpuflux.GpuOperator;
import io.gpuflux.internal.stream.Chain;
import java.lang.ref.WeakReference;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;

/** A {@link GpuOperator} that is one chain. */
public final class ChainOperator<A, B> implements GpuOperator<A, B> {
    private static final int MOST_REMEMBERED = 16;

    private final Chain<A, B> chain;
    private final boolean positional;

    /**
     * The chains that it last fused into, so that a pipeline that is assembled for each request is seldom fused and
     * planned again. They are held weakly, since they hold the operators before this one, with all that those captured.
     * The collector, or threads that race, may lose an entry, which only costs fusing again.
     */
    private volatile List<WeakReference<Chain<?, B>>> fusions = List.of();

    /** A positional operator's results depend on a value's place in its array, as for spmv and indexed maps. */
    ChainOperator(Chain<A, B> chain, boolean positional) {
        this.chain = chain;
        this.positional = positional;
    }

    public Chain<A, B> chain() {
        return chain;
    }

    boolean positional() {
        return positional;
    }

    @Override
    public Flux<B> apply(Flux<A> source) {
        FusedFlux<?, ?> previous = FusedFlux.adjacentTo(Objects.requireNonNull(source, "source"));
        return previous == null ? FusedFlux.publish(source, this, null, false) : applyAfter(previous, source);
    }

    @Override
    public String toString() {
        return chain.name();
    }

    private <S> Flux<B> applyAfter(FusedFlux<S, ?> previous, Flux<A> source) {
        Boundaries.requireFit(previous, this);
        Chain<S, B> fused = remembered(previous.chain());
        if (fused == null) {
            String boundary = Boundaries.between(previous.chain(), this);
            if (boundary != null) {
                return FusedFlux.publish(source, this, boundary, previous.hasUnpredictableLengths());
            }
            fused = Boundaries.fuse(previous.chain(), chain);
            Stream<WeakReference<Chain<?, B>>> live = fusions.stream().filter(fusion -> !fusion.refersTo(null));
            fusions = Stream.concat(Stream.of(new WeakReference<Chain<?, B>>(fused)), live)
                    .limit(MOST_REMEMBERED)
                    .toList();
        }
        return previous.extendedTo(fused, positional);
    }

    @SuppressWarnings("unchecked") // A chain has the inlet of the one that it continues.
    private <S> @Nullable Chain<S, B> remembered(Chain<S, ?> head) {
        for (WeakReference<Chain<?, B>> fusion : fusions) {
            Chain<?, B> fused = fusion.get();
            if (fused != null && fused.continues(head)) {
                return (Chain<S, B>) fused;
            }
        }
        return null;
    }
}
