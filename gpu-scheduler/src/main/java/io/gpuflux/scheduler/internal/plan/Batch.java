package io.gpuflux.scheduler.internal.plan;

import io.gpuflux.scheduler.internal.expr.Element;
import java.lang.reflect.Array;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The input of one run of a plan, held by reference: some whole arrays, or one slice of an array. Each of those is a
 * <em>piece</em>. Before a matrix, every piece is a whole vector of the right length. A batch is immutable, so it can
 * run again anywhere.
 */
public final class Batch {
    /** What the slices of one input array share: its output array, or its failure. The first lane to need one makes it. */
    public static final class SlicedArray {
        // A lock of its own, so that a search holds up no lane that has results to write.
        private final Object searchLock = new Object();
        private boolean searched;
        private @Nullable RuntimeException failure;
        private @Nullable Object array;

        private @Nullable RuntimeException failure(Supplier<@Nullable RuntimeException> search) {
            synchronized (searchLock) {
                if (!searched) {
                    failure = search.get();
                    searched = true;
                }
                return failure;
            }
        }

        private synchronized Object get(Element element, int length) {
            if (array == null) {
                array = element.newArray(length);
            }
            return array;
        }
    }

    private final Object[][] columns;
    private final int pieces;
    private final int offset;
    private final int size;
    private final boolean sliced;
    private final boolean itemwise;
    private final boolean oneHistogram;
    private final @Nullable SlicedArray shared;

    private Batch(
            Object[][] columns,
            int pieces,
            int offset,
            int size,
            boolean sliced,
            boolean itemwise,
            boolean oneHistogram,
            @Nullable SlicedArray shared) {
        this.columns = columns;
        this.pieces = pieces;
        this.offset = offset;
        this.size = size;
        this.sliced = sliced;
        this.itemwise = itemwise;
        this.oneHistogram = oneHistogram;
        this.shared = shared;
    }

    /** Returns the first {@code pieces} arrays of {@code columns[column][piece]}, which hold {@code size} rows. */
    public static Batch ofArrays(Object[][] columns, int pieces, int size, boolean oneHistogram) {
        return new Batch(columns, pieces, 0, size, false, false, oneHistogram, null);
    }

    /** Returns a part of one element, whose array for each column is {@code columns[column][0]}. */
    public static Batch ofSlice(Object[][] columns, int offset, int size, boolean oneHistogram, SlicedArray shared) {
        return new Batch(columns, 1, offset, size, true, false, oneHistogram, shared);
    }

    /** Returns the first {@code size} rows of {@code columns[column][0]}, each of which is an element of the stream. */
    public static Batch ofItems(Object[][] columns, int size, boolean oneHistogram) {
        return new Batch(columns, 1, 0, size, true, true, oneHistogram, null);
    }

    public int pieces() {
        return pieces;
    }

    /** Returns the number of rows in all pieces. */
    public int size() {
        return size;
    }

    public Object array(int column, int piece) {
        return columns[column][piece];
    }

    /** Returns where each piece starts in its array, which is also the position of its first value. */
    public int offset() {
        return offset;
    }

    public int length(int piece) {
        return sliced ? size : Array.getLength(columns[0][piece]);
    }

    /** Whether each row is an element of the stream, so that it fails alone. Otherwise each array is one. */
    public boolean itemwise() {
        return itemwise;
    }

    /** Whether all rows go to one histogram for each column, so that {@link Result.Counted} will do. */
    public boolean oneHistogram() {
        return oneHistogram;
    }

    /** Returns the array that takes a piece's values, from {@link #offset} on, in a plan that does not filter. */
    public Object newOutput(Plan plan, int piece) {
        return shared != null
                ? shared.get(plan.output(), Array.getLength(columns[0][0]))
                : plan.output().newArray(plan.outputLength(length(piece)));
    }

    /** Returns what a search of a piece's whole array finds. The slices of one array make one search between them. */
    public @Nullable RuntimeException searchOnce(Supplier<@Nullable RuntimeException> search) {
        return shared != null ? shared.failure(search) : search.get();
    }

    /** Returns the batch of the first so many elements, fewer than it has. */
    public Batch head(int elements) {
        if (itemwise && elements > 0) {
            return ofItems(columns, elements, oneHistogram);
        }
        int rows = 0;
        for (int piece = 0; piece < elements; piece++) {
            rows += length(piece);
        }
        return ofArrays(columns, elements, rows, oneHistogram);
    }
}
