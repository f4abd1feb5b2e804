package io.gpuflux.internal.inlet;

import io.gpuflux.internal.flux.Inlet;
import io.gpuflux.internal.values.SampleColumns;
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
import org.jspecify.annotations.Nullable;

/** Makes a row of each item, with functions that give each column's value as bits. */
public final class ItemInlet<T> implements Inlet<T> {
    private final Format format;
    private final Extractor<T> extractor;
    private final boolean keepsItems;

    private interface Extractor<T> {
        /** Fills in an item's primitive columns, and returns what goes in the column of references. */
        @Nullable
        Object extract(T item, long[] bits);
    }

    private ItemInlet(Format format, Extractor<T> extractor, boolean keepsItems) {
        this.format = format;
        this.extractor = extractor;
        this.keepsItems = keepsItems;
    }

    public static <T> ItemInlet<T> of(Element element, ToLongFunction<T> column) {
        return new ItemInlet<>(
                new Format(Kind.ITEMS, List.of(element)),
                (item, bits) -> {
                    bits[0] = column.applyAsLong(item);
                    return null;
                },
                false);
    }

    public static <T> ItemInlet<T> ofColumns(Element element, List<ToLongFunction<T>> columns) {
        return new ItemInlet<>(
                new Format(Kind.ITEMS, Collections.nCopies(columns.size(), element)),
                (item, bits) -> {
                    for (int column = 0; column < bits.length; column++) {
                        bits[column] = columns.get(column).applyAsLong(item);
                    }
                    return null;
                },
                false);
    }

    /** Keeps each item, in column 1, to be joined with its result. */
    public static <T> ItemInlet<T> keeping(Element element, ToLongFunction<T> column) {
        return new ItemInlet<>(
                new Format(Kind.ITEMS, List.of(element), List.of(), true),
                (item, bits) -> {
                    bits[0] = column.applyAsLong(item);
                    return item;
                },
                true);
    }

    public static <T> ItemInlet<T> ofSamples(
            Function<? super T, ?> key, ToLongFunction<? super T> epochMillis, ToDoubleFunction<? super T> value) {
        return new ItemInlet<>(
                SamplesInlet.format(Kind.ITEMS),
                (item, bits) -> {
                    bits[SampleColumns.VALUES] = Arithmetic.bits(value.applyAsDouble(item));
                    bits[SampleColumns.TIMES] = epochMillis.applyAsLong(item);
                    return Objects.requireNonNull(key.apply(item), "The key function returned null");
                },
                false);
    }

    @Override
    public Format format() {
        return format;
    }

    @Override
    public Reader<T> open(Feed feed) {
        long[] bits = new long[format.device().size() + format.host().size()];
        return item -> feed.addRow(bits, extractor.extract(item, bits));
    }

    @Override
    public void discard(Batch batch, int processed, Consumer<Object> discarded) {
        if (keepsItems) {
            Arrays.stream((Object[]) batch.array(1, 0), processed, batch.size()).forEach(discarded);
        }
    }
}
