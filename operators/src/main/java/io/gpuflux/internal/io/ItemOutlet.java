package io.gpuflux.internal.io;

import io.gpuflux.internal.stream.Outlet;
import io.gpuflux.internal.stream.PendingResult;
import io.gpuflux.scheduler.internal.plan.Plan;
import java.lang.reflect.Array;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Emits one item for each value that comes out of a plan. */
public record ItemOutlet<A, R>(Class<A> arrayType, Maker<A, R> maker, boolean joins) implements Outlet<R> {
    /** Reads one value of an array as an item. */
    public interface Boxer<A, R> {
        R box(A array, int index);
    }

    /** Joins an item with its value in an array. */
    public interface Joiner<T, A, R> {
        R join(T item, A array, int index);
    }

    interface Maker<A, R> {
        R make(List<Object> items, A array, int index);
    }

    public static <A, R> Outlet<R> of(Class<A> arrayType, Boxer<A, R> boxer) {
        return new ItemOutlet<>(arrayType, (items, array, index) -> boxer.box(array, index), false);
    }

    /** For an inlet that keeps its items, which are of type {@code T}. A batch of them has one output array. */
    @SuppressWarnings("unchecked")
    public static <T, A, R> Outlet<R> joining(Class<A> arrayType, Joiner<T, A, R> joiner) {
        Maker<A, R> maker = (items, array, index) ->
                Objects.requireNonNull(joiner.join((T) items.get(index), array, index), "The combiner returned null");
        return new ItemOutlet<>(arrayType, maker, true);
    }

    @Override
    public Writer<R> open(Plan plan) {
        Queue<Object> arrays = new ArrayDeque<>();
        return new Writer<>() {
            private List<Object> items = List.of();
            private int index;
            private int accepted;

            @Override
            public void accept(PendingResult finished) {
                arrays.addAll(ArrayOutlet.outputArrays(finished.results()));
                accepted = arrays.size();
                items = joins && !arrays.isEmpty() ? finished.elements() : List.of();
            }

            @Override
            public @Nullable R poll() {
                for (; !arrays.isEmpty(); arrays.remove(), index = 0) {
                    A array = arrayType.cast(arrays.element());
                    if (index < Array.getLength(array)) {
                        R item = maker.make(items, array, index);
                        index++;
                        return item;
                    }
                }
                items = List.of();
                return null;
            }

            @Override
            public int arraysBefore() {
                return accepted - arrays.size();
            }

            @Override
            public void discard(Consumer<Object> discarded) {
                if (!items.isEmpty()) {
                    items.subList(index, Array.getLength(arrays.element())).forEach(discarded);
                }
                items = List.of();
                arrays.clear();
            }
        };
    }
}
