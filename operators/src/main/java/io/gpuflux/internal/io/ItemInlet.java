package io.gpuflux.internal.io;

import io.gpuflux.internal.stream.Inlet;
import io.gpuflux.scheduler.internal.expr.Arithmetic;
import io.gpuflux.scheduler.internal.expr.Element;
import io.gpuflux.scheduler.internal.plan.Batch;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import java.util.function.ToLongFunction;

/** Makes a row of each item, with functions that give each column's value as bits. */
public final class ItemInlet<T> implements Inlet<T> {
    private final Format format;
    private final Function<Feed, Reader<T>> readers;
    private final boolean keepsItems;

    private ItemInlet(Format format, boolean keepsItems, Function<Feed, Reader<T>> readers) {
        this.format = format;
        this.keepsItems = keepsItems;
        this.readers = readers;
    }

    public static <T> ItemInlet<T> of(Element element, ToLongFunction<T> column) {
        Format format = new Format(Kind.ITEMS, List.of(element));
        return new ItemInlet<>(format, false, feed -> item -> feed.addValue(column.applyAsLong(item)));
    }

    public static <T> ItemInlet<T> ofColumns(Element element, List<ToLongFunction<T>> columns) {
        return new ItemInlet<>(new Format(Kind.ITEMS, Collections.nCopies(columns.size(), element)), false, feed -> {
            long[] bits = new long[columns.size()];
            return item -> {
                for (int column = 0; column < bits.length; column++) {
                    bits[column] = columns.get(column).applyAsLong(item);
                }
                return feed.addRow(bits, null);
            };
        });
    }

    /** Keeps each item, in column 1, to be joined with its result. */
    public static <T> ItemInlet<T> keeping(Element element, ToLongFunction<T> column) {
        return new ItemInlet<>(new Format(Kind.ITEMS, List.of(element), List.of(), true), true, feed -> {
            long[] bits = new long[1];
            return item -> {
                bits[0] = column.applyAsLong(item);
                return feed.addRow(bits, item);
            };
        });
    }

    public static <T> ItemInlet<T> ofSamples(
            Function<? super T, ?> key, ToLongFunction<? super T> epochMillis, ToDoubleFunction<? super T> value) {
        return new ItemInlet<>(SamplesInlet.format(Kind.ITEMS), false, feed -> {
            long[] bits = new long[2];
            return item -> {
                bits[SampleColumns.VALUES] = Arithmetic.bits(value.applyAsDouble(item));
                bits[SampleColumns.TIMES] = epochMillis.applyAsLong(item);
                return feed.addRow(bits, Objects.requireNonNull(key.apply(item), "The key function returned null"));
            };
        });
    }

    @Override
    public Format format() {
        return format;
    }

    @Override
    public Reader<T> open(Feed feed) {
        return readers.apply(feed);
    }

    @Override
    public void discard(Batch batch, Object[][] columns, int processed, Consumer<Object> discarded) {
        if (keepsItems) {
            Arrays.stream((Object[]) columns[1][0], processed, batch.size()).forEach(discarded);
        }
    }
}
