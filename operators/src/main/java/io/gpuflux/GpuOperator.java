package io.gpuflux;

import io.gpuflux.internal.assembly.ChainOperator;
import io.gpuflux.internal.assembly.SequenceOperator;
import java.util.function.Function;
import reactor.core.publisher.Flux;

/**
 * An operator for {@link Flux#transform}. Immutable: it may be applied to any number of streams, from any thread.
 *
 * <p>Adjacent operators with the same scheduler, batching and tuning fuse, so that their data crosses to a device once
 * and back once. Demand is honoured and memory is bounded. When upstream or an element fails, the results of all earlier
 * elements come first. Signals are delivered on {@link reactor.core.scheduler.Schedulers#parallel()}, unless
 * {@link GpuOperators#inlineSmallBatches} says otherwise.
 *
 * @param <A> what the operator takes
 * @param <B> what it emits
 */
public sealed interface GpuOperator<A, B> extends Function<Flux<A>, Flux<B>> permits ChainOperator, SequenceOperator {}
