package io.gpuflux.internal.stream;

import io.gpuflux.scheduler.internal.expr.Element;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Turns the elements of a stream into columns. Immutable; a {@link Reader} holds the state of one subscription.
 *
 * @param columns those that the plan reads
 * @param elementsInAnArray how many of upstream's elements make one array, or one row
 * @param items what reads the columns later, if the batches hold only the items
 */
public record Inlet<T>(
        Kind kind,
        List<Element> columns,
        Kept kept,
        int elementsInAnArray,
        Function<Feed, Reader<T>> readers,
        @Nullable ItemSource items) {
    public Inlet(
            Kind kind, List<Element> columns, Kept kept, int elementsInAnArray, Function<Feed, Reader<T>> readers) {
        this(kind, columns, kept, elementsInAnArray, readers, null);
    }

    public Inlet(Kind kind, List<Element> columns, Kept kept, Function<Feed, Reader<T>> readers) {
        this(kind, columns, kept, 1, readers);
    }

    /** What upstream emits, and so how it is batched. */
    public enum Kind {
        /** Arrays, as an operator before this one may emit them. Only this kind can fuse with that operator. */
        ARRAYS,
        /** Blocks of values that are copied into arrays on the host. */
        BLOCKS,
        /** Items, each of which is a row of its own. */
        ITEMS,
        /** Items that are gathered into arrays of a fixed length, or that each have an array. */
        GATHERED_ITEMS
    }

    /** What stays on the host, beside the columns, until an element's result has been emitted. */
    public enum Kept {
        NOTHING,
        /** The item, or the object that its arrays came in. */
        ELEMENTS,
        /** The {@link Labels} of the rows, and for arrays the object that they came in. */
        LABELS
    }

    /** Reads one subscription's elements. What it throws ends the stream, after the earlier elements' results. */
    public interface Reader<T> {
        /** Returns what the feed did, or true if it was not called. */
        boolean read(T element);

        /** Upstream has completed. */
        default void finish() {}
    }

    /**
     * Takes what a reader reads, and returns false if the stream has ended. It holds on to each column's array, but not
     * to the array of columns or of bits. An element and labels are given where the inlet keeps them.
     */
    public interface Feed {
        /** Returns an array of at least this length, with any content, for the reader to fill and add. */
        Object newArray(Element element, int length);

        /** Adds the first values of the only column's array. */
        boolean addArray(Object array, int length);

        boolean addArrays(Object[] columns, int length, @Nullable Object element, @Nullable Labels labels);

        /** Adds a row of the only column. */
        boolean addValue(long bits);

        boolean addRow(long[] bits, @Nullable Object item);

        /** Adds a row whose columns are read later. */
        boolean addItem(Object item);

        boolean addSample(long bits, Object key, long epochMillis);
    }
}
