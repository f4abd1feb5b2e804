package io.gpuflux.bench;

import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.ObjIntConsumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/**
 * How the peers use every core: a thread for each, with state of its own, takes the next item until none is left. A
 * slow core then holds nobody up, and there is less to merge than with a parallel stream's many parts.
 */
final class AllCores {
    static final int COUNT = Runtime.getRuntime().availableProcessors();

    private AllCores() {}

    /** Adds each item to its thread's state, and then merges the states. */
    static <T, S> Contender fold(List<T> items, Supplier<S> start, BiConsumer<S, T> add, BiConsumer<S, S> merge) {
        return results -> {
            List<S> states =
                    share(COUNT, items.size(), thread -> start.get(), (state, i) -> add.accept(state, items.get(i)));
            for (S other : states.subList(1, states.size())) {
                merge.accept(states.get(0), other);
            }
            results.accept(states.get(0));
        };
    }

    /** Gives each result as soon as it is made. Unlike gpuflux, a peer pays nothing to keep them in order. */
    static <T> Contender map(List<T> items, Function<T, ?> function) {
        return results -> share(
                COUNT,
                items.size(),
                thread -> results,
                (sink, i) -> sink.accept(new Contender.Numbered(i, function.apply(items.get(i)))));
    }

    /** Shares the numbers below {@code items} among the caller and the common pool, and returns each one's state. */
    static <S> List<S> share(int threads, int items, IntFunction<S> start, ObjIntConsumer<S> work) {
        AtomicInteger next = new AtomicInteger();
        return IntStream.range(0, threads)
                .parallel()
                .mapToObj(thread -> {
                    S state = start.apply(thread);
                    for (int i = next.getAndIncrement(); i < items; i = next.getAndIncrement()) {
                        work.accept(state, i);
                    }
                    return state;
                })
                .toList();
    }
}
