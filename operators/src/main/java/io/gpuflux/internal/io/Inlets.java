package io.gpuflux.internal.io;

import io.gpuflux.Columns;
import io.gpuflux.histogram.Samples;
import io.gpuflux.internal.stream.Inlet;
import io.gpuflux.internal.stream.Inlet.Kept;
import io.gpuflux.internal.stream.Inlet.Kind;
import io.gpuflux.scheduler.internal.expr.Arithmetic;
import io.gpuflux.scheduler.internal.expr.Element;
import java.lang.reflect.Array;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import java.util.function.ToLongFunction;

/** The ways in which elements become columns. Functions of items give their value as bits, whatever its type. */
public final class Inlets {
    private Inlets() {}

    /** Takes primitive arrays by reference. */
    public static <A> Inlet<A> arrays(Element element) {
        return new Inlet<>(
                Kind.ARRAYS,
                List.of(element),
                Kept.NOTHING,
                feed -> array -> feed.addArray(array, Array.getLength(array)));
    }

    /** Takes the arrays of {@link Columns} by reference. */
    public static <A> Inlet<Columns<A>> columns(Element element, int count) {
        return new Inlet<>(Kind.ARRAYS, Collections.nCopies(count, element), Kept.ELEMENTS, feed -> columns -> {
            if (columns.count() != count) {
                throw new IllegalArgumentException(
                        "The function takes " + count + " columns, but got " + columns.count());
            }
            return feed.addArrays(((ColumnArrays<A>) columns).arrays().toArray(), columns.size(), columns, null);
        });
    }

    /** Takes the arrays of {@link Samples} by reference. Only the values go to a device. */
    public static <K> Inlet<Samples<K>> samples() {
        return new Inlet<>(Kind.ARRAYS, List.of(Element.DOUBLE), Kept.LABELS, feed -> samples -> {
            SampleColumns<K> columns = (SampleColumns<K>) samples;
            columns.requireKeys();
            return feed.addArrays(new Object[] {columns.values}, samples.size(), samples, columns.labels);
        });
    }

    public static Inlet<ByteBuffer> bytes(Element element, ByteOrder order) {
        return new Inlet<>(Kind.BLOCKS, List.of(element), Kept.NOTHING, feed -> new ByteDecoder(element, order, feed));
    }

    public static Inlet<ByteBuffer> frames(Element element, ByteOrder order, int length) {
        requirePositive(length);
        return new Inlet<>(
                Kind.BLOCKS, List.of(element), Kept.NOTHING, feed -> new FrameDecoder(element, order, length, feed));
    }

    public static <A> Inlet<A> channels(Element element, ChannelLayout layout) {
        List<Element> columns = Collections.nCopies(layout.counted().size(), element);
        return new Inlet<>(Kind.BLOCKS, columns, Kept.NOTHING, feed -> new ChannelSeparator<>(element, layout, feed));
    }

    /** Makes a row of one value of each item. */
    public static <T> Inlet<T> values(Element element, ToLongFunction<T> value) {
        return new Inlet<>(
                Kind.ITEMS, List.of(element), Kept.NOTHING, feed -> item -> feed.addValue(value.applyAsLong(item)));
    }

    /** Makes a row of each item. If the items are kept, an {@link ItemOutlet} can join them with their results. */
    public static <T> Inlet<T> rows(Element element, List<ToLongFunction<T>> columns, Kept kept) {
        return new Inlet<>(Kind.ITEMS, Collections.nCopies(columns.size(), element), kept, feed -> {
            long[] bits = new long[columns.size()];
            return item -> {
                for (int column = 0; column < bits.length; column++) {
                    bits[column] = columns.get(column).applyAsLong(item);
                }
                return feed.addRow(bits, kept == Kept.ELEMENTS ? item : null);
            };
        });
    }

    /** Takes an array of each element by reference, and keeps the item that it belongs to. */
    public static <E> Inlet<E> vectors(Element element, Function<E, Object> array, Function<E, ?> item) {
        return new Inlet<>(Kind.GATHERED_ITEMS, List.of(element), Kept.ELEMENTS, feed -> {
            Object[] column = new Object[1];
            return next -> {
                column[0] = array.apply(next);
                return feed.addArrays(column, Array.getLength(column[0]), item.apply(next), null);
            };
        });
    }

    public static <T> Inlet<T> labelledValues(
            Function<? super T, ?> key, ToLongFunction<? super T> epochMillis, ToDoubleFunction<? super T> value) {
        return new Inlet<>(Kind.ITEMS, List.of(Element.DOUBLE), Kept.LABELS, feed -> item -> {
            long bits = Arithmetic.bits(value.applyAsDouble(item));
            long time = epochMillis.applyAsLong(item);
            return feed.addSample(
                    bits, Objects.requireNonNull(key.apply(item), "The key function returned null"), time);
        });
    }

    /** Gathers a value of each item into arrays of one length. */
    public static <T> Inlet<T> gathered(Element element, ToLongFunction<T> value, int length) {
        requirePositive(length);
        return new Inlet<T>(Kind.GATHERED_ITEMS, List.of(element), Kept.NOTHING, length, feed -> new Inlet.Reader<T>() {
            private Object array = element.newArray(0);
            private int filled;

            @Override
            public boolean read(T item) {
                if (filled == 0) {
                    array = element.newArray(length);
                }
                element.set(array, filled, value.applyAsLong(item));
                filled = filled + 1 < length ? filled + 1 : 0;
                return filled > 0 || feed.addArray(array, length);
            }

            @Override
            public void finish() {
                if (filled > 0) {
                    throw new IllegalArgumentException(
                            "The stream ended with " + filled + " items left over, but pack needs " + length);
                }
            }
        });
    }

    private static void requirePositive(int length) {
        if (length < 1) {
            throw new IllegalArgumentException("length must be positive, not " + length);
        }
    }
}
