package io.gpuflux.internal.io;

import io.gpuflux.internal.stream.Outlet;
import io.gpuflux.internal.stream.PendingResult;
import io.gpuflux.scheduler.internal.plan.Plan;
import java.lang.reflect.Array;
import java.util.Arrays;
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

    private static final Object[] NO_ITEMS = {};

    private final PieceWriter.Wrapper<Values<R>> values;

    private ItemOutlet(PieceWriter.Wrapper<Values<R>> values) {
        this.values = values;
    }

    public static <A, R> ItemOutlet<R> of(Class<A> arrayType, Boxer<A, R> boxer) {
        return new ItemOutlet<>((array, columns, piece) ->
                new Values<>(Array.getLength(array), NO_ITEMS, index -> boxer.box(arrayType.cast(array), index)));
    }

    /** For an inlet that keeps its items, of type {@code T}, in column 1. */
    @SuppressWarnings("unchecked")
    public static <T, A, R> ItemOutlet<R> joining(Class<A> arrayType, Joiner<T, A, R> joiner) {
        return new ItemOutlet<>((array, columns, piece) -> {
            Object[] items = (Object[]) columns[1][piece];
            return new Values<>(
                    Array.getLength(array),
                    items,
                    index -> Objects.requireNonNull(
                            joiner.join((T) items[index], arrayType.cast(array), index), "The combiner returned null"));
        });
    }

    @Override
    public Writer<R> open(Plan plan) {
        PieceWriter<Values<R>> pieces = new PieceWriter<>(plan, values);
        return new Writer<>() {
            private @Nullable Values<R> current;

            @Override
            public void accept(PendingResult work) {
                pieces.accept(work);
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
                for (Values<R> left = current == null ? pieces.poll() : current; left != null; left = pieces.poll()) {
                    if (left.kept.length > 0) {
                        Arrays.stream(left.kept, left.next, left.length).forEach(discarded);
                    }
                }
                current = null;
            }
        };
    }

    private static final class Values<R> {
        final int length;
        final Object[] kept;
        final IntFunction<R> item;
        int next;

        Values(int length, Object[] kept, IntFunction<R> item) {
            this.length = length;
            this.kept = kept;
            this.item = item;
        }
    }
}
