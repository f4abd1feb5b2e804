package io.gpuflux.internal.assembly;

import io.gpuflux.GpuOperator;
import reactor.core.publisher.Flux;

/** Two operators that cannot fuse, as one. */
public record SequenceOperator<A, M, B>(GpuOperator<A, M> first, GpuOperator<M, B> second)
        implements GpuOperator<A, B> {
    @Override
    public Flux<B> apply(Flux<A> source) {
        return second.apply(first.apply(source));
    }

    @Override
    public String toString() {
        return first + ", " + second;
    }
}
