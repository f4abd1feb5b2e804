package io.gpuflux.scheduler.internal.expr;

import java.lang.reflect.Array;
import java.util.List;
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

    /** The array must not change afterwards. An empty one is given one entry, so that index 0 is always safe. */
    public Table(Element element, Object array) {
        this(element, array, Array.getLength(array), null);
    }

    private Table(Element element, Object array, int length, @Nullable Object source) {
        this.element = element;
        this.array = length == 0 ? element.newArray(1) : array;
        this.length = Math.max(1, length);
        this.source = source;
    }

    /** Returns a stand-in for the table that each batch brings from a source. Sources are compared by equality. */
    public static Table standIn(Element element, Object source) {
        return ofBatch(element, element.newArray(0), 0, source);
    }

    /** Returns one batch's table, of the first so many entries of an array. */
    public static Table ofBatch(Element element, Object array, int length, Object source) {
        return new Table(element, array, length, source);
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
