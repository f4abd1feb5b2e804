package io.gpuflux.internal.stream;

import io.gpuflux.scheduler.internal.expr.Element;
import io.gpuflux.scheduler.internal.plan.Batch;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Turns the elements of a stream into columns. Immutable; a {@link Reader} holds the state of one subscription. */
public interface Inlet<T> {
    /** What upstream emits, and so how it is batched. */
    enum Kind {
        /** Arrays, as an operator before this one may emit them. Only this kind can fuse with that operator. */
        ARRAYS,
        /** Blocks of values that are turned into arrays on the host. */
        BLOCKS,
        /** Items, each of which is a row of its own. */
        ITEMS,
        /** Items that are gathered into arrays of a fixed length. */
        GATHERED_ITEMS
    }

    /**
     * The columns of a batch, in order.
     *
     * @param device those that the plan reads
     * @param host those that only the outlet reads
     * @param references whether a last column holds objects, such as keys
     */
    record Format(Kind kind, List<Element> device, List<Element> host, boolean references) {
        public Format(Kind kind, List<Element> device) {
            this(kind, device, List.of(), false);
        }

        int width() {
            return device.size() + host.size() + (references ? 1 : 0);
        }
    }

    /** Reads one subscription's elements. What it throws ends the stream, after the earlier elements' results. */
    interface Reader<T> {
        /** Returns what the feed did, or true if it was not called. */
        boolean read(T element);

        /** Upstream has completed. */
        default void finish() {}
    }

    /** Takes what a reader reads, and returns false if the stream has ended. The caller may reuse the array of columns or of bits, but not the columns. */
    interface Feed {
        /** Adds the array of the only column. That is the commonest case, and is worth a shorter way. */
        boolean addArray(Object array, int length);

        boolean addArrays(Object[] columns, int length);

        /** Adds a row of the only column. */
        boolean addValue(long bits);

        boolean addRow(long[] bits, @Nullable Object reference);
    }

    Format format();

    Reader<T> open(Feed feed);

    /** Returns how many of upstream's elements make one array, or one row. */
    default int elementsInAnArray() {
        return 1;
    }

    /** Hands over the upstream elements that a batch still holds, but for the first so many. */
    default void discard(Batch batch, Object[][] columns, int processed, Consumer<Object> discarded) {}
}
