package io.gpuflux.internal.io;

import io.gpuflux.internal.stream.Outlet;
import io.gpuflux.internal.stream.PendingResult;
import io.gpuflux.scheduler.internal.plan.Plan;
import java.lang.reflect.Array;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** Emits one item for each value that comes out of a plan. */
public final class ItemOutlet<R> implements Outlet<R> {
    /** Reads one value of an array as an item. */
    public interface Boxer<A, R> {
        R box(A array, int index);
    }

    /** Joins an item with its value in an array. */
    public interface Joiner<T, A, R> {
        R join(T item, A array, int index);
    }

    private final PieceWriter.Wrapper<Cursor<R>> values;

    private ItemOutlet(PieceWriter.Wrapper<Cursor<R>> values) {
        this.values = values;
    }

    public static <A, R> ItemOutlet<R> of(Class<A> arrayType, Boxer<A, R> boxer) {
        return new ItemOutlet<>((array, input, piece) ->
                new Cursor<>(Array.getLength(array), List.of(), index -> boxer.box(arrayType.cast(array), index)));
    }

    /** For an inlet that keeps its items, which are of type {@code T}. */
    @SuppressWarnings("unchecked")
    public static <T, A, R> ItemOutlet<R> joining(Class<A> arrayType, Joiner<T, A, R> joiner) {
        return new ItemOutlet<>((array, input, piece) -> {
            List<Object> items = input.elements();
            return new Cursor<>(
                    Array.getLength(array),
                    items,
                    index -> Objects.requireNonNull(
                            joiner.join((T) items.get(index), arrayType.cast(array), index),
                            "The combiner returned null"));
        });
    }

    @Override
    public Writer<R> open(Plan plan) {
        PieceWriter<Cursor<R>> pieces = new PieceWriter<>(plan, values);
        return new Writer<>() {
            private @Nullable Cursor<R> current;

            @Override
            public void accept(PendingResult finished) {
                pieces.accept(finished);
            }

            @Override
            public @Nullable R poll() {
                while (current == null || current.next == current.length) {
                    current = pieces.poll();
                    if (current == null) {
                        return null;
                    }
                }
                R item = current.item.apply(current.next);
                current.next++;
                return item;
            }

            @Override
            public void discard(Consumer<Object> discarded) {
                for (Cursor<R> left = current == null ? pieces.poll() : current; left != null; left = pieces.poll()) {
                    if (!left.kept.isEmpty()) {
                        left.kept.subList(left.next, left.length).forEach(discarded);
                    }
                }
                current = null;
            }
        };
    }

    /** The items of one output array, and how many of them have been made. */
    private static final class Cursor<R> {
        final int length;
        final List<Object> kept;
        final IntFunction<R> item;
        int next;

        Cursor(int length, List<Object> kept, IntFunction<R> item) {
            this.length = length;
            this.kept = kept;
            this.item = item;
        }
    }
}
