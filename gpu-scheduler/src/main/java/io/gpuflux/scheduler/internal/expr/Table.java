package io.gpuflux.scheduler.internal.expr;

import java.lang.reflect.Array;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A read-only array that kernels look values up in. A device keeps one copy for each instance of a captured table. One
 * that has a <em>source</em> is made anew for each batch, and crosses with it; a plan holds only a stand-in for it.
 */
public final class Table {
    private final Element element;
    private final Object array;
    private final int length;
    private final @Nullable Object source;
    private final @Nullable Index index;

    /** The columns of a batch that say where each row's entries start in a table, and how many they are. */
    public record Index(int starts, int lengths) {}

    /** The array must not change afterwards. An empty one is given one entry, so that index 0 is always safe. */
    public Table(Element element, Object array) {
        this(element, array, Array.getLength(array), null, null);
    }

    private Table(Element element, Object array, int length, @Nullable Object source, @Nullable Index index) {
        this.element = element;
        this.array = length == 0 ? element.newArray(1) : array;
        this.length = Math.max(1, length);
        this.source = source;
        this.index = index;
    }

    /** Returns a stand-in for the table that each batch brings from a source. Sources are compared by equality. */
    public static Table standIn(Element element, Object source) {
        return new Table(element, element.newArray(0), 0, source, null);
    }

    /** Returns one batch's table, of the first so many entries of an array. */
    public static Table ofBatch(Element element, Object array, int length, Object source, Index index) {
        return new Table(element, array, length, source, index);
    }

    public Element element() {
        return element;
    }

    /** Returns the array, which may be longer than the table. */
    public Object array() {
        return array;
    }

    public int length() {
        return length;
    }

    public long bytes() {
        return (long) length * element.bytes();
    }

    /** Whether each batch brings its own. */
    public boolean isPerBatch() {
        return source != null;
    }

    /** Whether a batch has brought it, so that it is neither captured nor a stand-in. */
    public boolean isBrought() {
        return index != null;
    }

    /** Returns the columns that point into it. It is only for a table that a batch has brought. */
    public Index index() {
        return Objects.requireNonNull(index);
    }

    /** Returns a batch's table with only the entries of some of its rows, and changes their starts to suit it. */
    public Table ofRows(int[] starts, int[] lengths, int from, int to) {
        int size = 0;
        // Rows may share their entries.
        Map<Integer, Integer> moved = new HashMap<>();
        for (int row = from; row < to; row++) {
            if (lengths[row] > 0 && moved.putIfAbsent(starts[row], size) == null) {
                size += lengths[row];
            }
        }
        Object entries = element.newArray(size);
        for (int row = from, filled = 0; row < to; row++) {
            int start = lengths[row] == 0 ? 0 : Objects.requireNonNull(moved.get(starts[row]));
            if (start == filled) {
                element.copy(array, starts[row], entries, start, lengths[row]);
                filled += lengths[row];
            }
            starts[row] = start;
        }
        return new Table(element, entries, size, source, index);
    }

    /** Returns the place among some tables of the one from the same source, or -1. */
    int indexAmong(List<Table> tables) {
        for (int i = 0; source != null && i < tables.size(); i++) {
            if (source.equals(tables.get(i).source)) {
                return i;
            }
        }
        return -1;
    }
}
