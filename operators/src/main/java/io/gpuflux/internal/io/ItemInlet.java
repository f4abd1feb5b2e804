package io.gpuflux.internal.io;

import io.gpuflux.internal.stream.Inlet;
import io.gpuflux.scheduler.internal.expr.Arithmetic;
import io.gpuflux.scheduler.internal.expr.Element;
import java.io.Reader;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import java.util.function.ToLongFunction;

/** Makes a row of each item, with functions that give each column's value as bits. */
public record ItemInlet<T>(Format format, Function<Feed, Reader<T>> readers) implements Inlet<T> {
    public static <T> ItemInlet<T> of(Element element, ToLongFunction<T> column) {
        Format format = new Format(Kind.ITEMS, List.of(element));
        return new ItemInlet<>(format, feed -> item -> feed.addValue(column.applyAsLong(item)));
    }

    /** If the items are kept, an {@link ItemOutlet} can join them with their results. */
    public static <T> ItemInlet<T> ofColumns(Element element, List<ToLongFunction<T>> columns, Kept kept) {
        return new ItemInlet<>(new Format(Kind.ITEMS, Collections.nCopies(columns.size(), element), kept), feed -> {
            long[] bits = new long[columns.size()];
            return item -> {
                for (int column = 0; column < bits.length; column++) {
                    bits[column] = columns.get(column).applyAsLong(item);
                }
                return feed.addRow(bits, kept == Kept.ELEMENTS ? item : null);
            };
        });
    }

    public static <T> ItemInlet<T> ofSamples(
            Function<? super T, ?> key, ToLongFunction<? super T> epochMillis, ToDoubleFunction<? super T> value) {
        return new ItemInlet<>(new Format(Kind.ITEMS, List.of(Element.DOUBLE), Kept.LABELS), feed -> item -> {
            long bits = Arithmetic.bits(value.applyAsDouble(item));
            long time = epochMillis.applyAsLong(item);
            return feed.addSample(
                    bits, Objects.requireNonNull(key.apply(item), "The key function returned null"), time);
        });
    }

    @Override
    public Reader<T> open(Feed feed) {
        return readers.apply(feed);
    }
}
