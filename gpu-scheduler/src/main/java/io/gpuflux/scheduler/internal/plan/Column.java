package io.gpuflux.scheduler.internal.plan;

import io.gpuflux.scheduler.internal.expr.Element;

/**
 * One input of a plan, held by reference.
 *
 * @param pieces an array of the element for each piece of a batch. It and its arrays may be longer than the batch needs
 * @param origin the position of the arrays' first entry. It is 0 but for a column that a back end has made of a slice
 */
@SuppressWarnings("ArrayRecordComponent")
public record Column(Element element, Object[] pieces, int origin) {
    public Column(Element element, Object[] pieces) {
        this(element, pieces, 0);
    }

    /** Returns a column of one piece. */
    public static Column of(Element element, Object array) {
        return new Column(element, new Object[] {array});
    }

    public Object piece(int index) {
        return pieces[index];
    }
}
