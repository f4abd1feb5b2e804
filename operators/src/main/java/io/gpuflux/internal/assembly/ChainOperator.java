package io.gpuflux.internal.assembly;

import io.gpuflux.GpuOperator;
import io.gpuflux.internal.stream.Chain;
import java.util.Objects;
import reactor.core.publisher.Flux;

/**
 * The one implementation of {@link GpuOperator}.
 *
 * @param positional whether its results depend on a value's place in its array, as for spmv and indexed maps
 */
public record ChainOperator<A, B>(Chain<A, B> chain, boolean positional) implements GpuOperator<A, B> {
    @Override
    public Flux<B> apply(Flux<A> source) {
        FusedFlux<?, ?> previous = FusedFlux.adjacentTo(Objects.requireNonNull(source, "source"));
        if (previous == null) {
            return FusedFlux.publish(source, chain, null, false);
        }
        Boundaries.requireFit(previous, this);
        String boundary = Boundaries.between(previous.chain(), this);
        return boundary == null
                ? previous.extendedBy(chain)
                : FusedFlux.publish(source, chain, boundary, previous.hasUnpredictableLengths());
    }

    @Override
    public String toString() {
        return chain.name();
    }
}
