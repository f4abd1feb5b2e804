package io.gpuflux.internal.aggregate;

import java.util.Iterator;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A computation that is done in short steps, such as one merge each, so that a shared thread can do other work between
 * them. It is for one thread at a time, and is finished once it has given its result.
 */
@FunctionalInterface
public interface Resumable<V> {
    /** Does one step, and returns the result if that was the last. */
    @Nullable
    V step();

    static <V> Resumable<V> of(V result) {
        return () -> result;
    }

    /** Takes a step for each item, and one for the result. */
    static <T, V> Resumable<V> forEach(Iterable<T> items, Consumer<T> action, Supplier<V> result) {
        Iterator<T> rest = items.iterator();
        return () -> {
            if (!rest.hasNext()) {
                return result.get();
            }
            action.accept(rest.next());
            return null;
        };
    }

    /** Runs a computation for each item, one after the other, and then takes a step for the result. */
    static <T, V> Resumable<V> inTurn(Iterable<T> items, Function<T, Resumable<?>> work, Supplier<V> result) {
        Iterator<T> rest = items.iterator();
        return new Resumable<>() {
            private @Nullable Resumable<?> current;

            @Override
            public @Nullable V step() {
                if (current == null) {
                    if (!rest.hasNext()) {
                        return result.get();
                    }
                    current = work.apply(rest.next());
                }
                if (current.step() != null) {
                    current = null;
                }
                return null;
            }
        };
    }

    default <R> Resumable<R> map(Function<V, R> function) {
        return () -> {
            V result = step();
            return result == null ? null : function.apply(result);
        };
    }

    /** Goes on with a computation that is made from this one's result. */
    default <R> Resumable<R> then(Function<V, Resumable<R>> next) {
        Resumable<Resumable<R>> first = map(next);
        return new Resumable<>() {
            private @Nullable Resumable<R> second;

            @Override
            public @Nullable R step() {
                if (second == null) {
                    second = first.step();
                    return null;
                }
                return second.step();
            }
        };
    }
}
