package io.gpuflux.scheduler.internal.expr;

import java.lang.reflect.Array;

/** A read-only array that kernels look values up in. A device keeps one copy for each instance of this class. */
public final class Table {
    private final Element element;
    private final Object array;

    /** The array must not change afterwards. An empty one is given one entry, so that index 0 is always safe. */
    public Table(Element element, Object array) {
        this.element = element;
        this.array = Array.getLength(array) == 0 ? element.newArray(1) : array;
    }

    public Element element() {
        return element;
    }

    public Object array() {
        return array;
    }

    public int length() {
        return Array.getLength(array);
    }
}
