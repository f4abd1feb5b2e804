package io.gpuflux.internal.flux;

import io.gpuflux.scheduler.internal.expr.Element;
import io.gpuflux.scheduler.internal.plan.Batch;
import java.util.Arrays;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The batch that is being filled: with references to whole arrays, or with rows copied from items. */
final class Tray {
    private static final int FEWEST_SLOTS = 16;

    private final boolean itemwise;
    private final Element[] primitives;
    private final int capacity;

    /** For arrays, each column's arrays. For items, each column's values. */
    private final Object[] columns;

    private int slots;
    private int expectedSlots = FEWEST_SLOTS;
    private int elements;
    private int rows;

    Tray(Inlet.Format format, int capacity) {
        this.itemwise = format.kind() == Inlet.Kind.ITEMS;
        this.primitives = itemwise
                ? Stream.concat(format.device().stream(), format.host().stream())
                        .toArray(Element[]::new)
                : new Element[0];
        this.capacity = capacity;
        this.columns = new Object[format.width()];
    }

    boolean isEmpty() {
        return elements == 0;
    }

    void addArrays(Object[] arrays, int length) {
        if (elements == slots) {
            grow();
        }
        for (int column = 0; column < arrays.length; column++) {
            ((Object[]) columns[column])[elements] = arrays[column];
        }
        elements++;
        rows += length;
    }

    void addRow(long[] bits, @Nullable Object reference) {
        if (elements == slots) {
            grow();
        }
        for (int column = 0; column < bits.length; column++) {
            primitives[column].set(columns[column], elements, bits[column]);
        }
        if (reference != null) {
            ((Object[]) columns[bits.length])[elements] = reference;
        }
        elements++;
        rows++;
    }

    /** Returns what was added, and starts afresh. */
    Batch take(boolean oneHistogram) {
        Object[][] taken = new Object[columns.length][];
        Arrays.setAll(taken, column -> itemwise ? new Object[] {columns[column]} : (Object[]) columns[column]);
        Batch batch = itemwise
                ? Batch.ofItems(taken, rows, oneHistogram)
                : Batch.ofArrays(taken, elements, rows, oneHistogram);
        Arrays.fill(columns, null);
        expectedSlots = Math.max(FEWEST_SLOTS, elements + elements / 4);
        slots = 0;
        elements = 0;
        rows = 0;
        return batch;
    }

    private void grow() {
        slots = slots == 0 ? expectedSlots : 2 * slots;
        if (itemwise) {
            slots = Math.min(slots, capacity);
        }
        for (int column = 0; column < columns.length; column++) {
            Object grown = column < primitives.length ? primitives[column].newArray(slots) : new Object[slots];
            if (elements > 0) {
                System.arraycopy(columns[column], 0, grown, 0, elements);
            }
            columns[column] = grown;
        }
    }
}
