package io.gpuflux.internal.io;

import io.gpuflux.internal.lambda.ItemColumn;
import io.gpuflux.internal.lambda.TableSnapshots;
import io.gpuflux.scheduler.internal.expr.Element;
import io.gpuflux.scheduler.internal.expr.Table;
import io.gpuflux.scheduler.internal.plan.Loader;
import java.lang.reflect.Array;
import java.util.IdentityHashMap;

/** Lays the arrays of a batch's items end to end, for a lambda that reads them at a varying index. It is for one thread. */
final class BatchTable {
    private static final int MOST_ENTRIES = 1 << 30;

    /** An array this long is copied only once if items share it. For a shorter one, looking costs more than copying. */
    private static final int SHORTEST_SHARED = 256;

    private final ItemColumn start;
    private final Element element;
    private final Loader.Workspace workspace;
    private final int slot;
    private final IdentityHashMap<Object, Integer> shared = new IdentityHashMap<>();
    private Object entries;
    private int capacity;
    private int size;

    BatchTable(ItemColumn start, Loader.Workspace workspace, int slot) {
        this.start = start;
        this.element = start.tableElement();
        this.workspace = workspace;
        this.slot = slot;
        entries = workspace.array(slot, element, 0);
        capacity = Array.getLength(entries);
    }

    /** Returns where an array of primitives starts. */
    int add(Object array) {
        return Array.getLength(array) < SHORTEST_SHARED ? copy(array) : shared.computeIfAbsent(array, this::copy);
    }

    Table table(Table.Index index) {
        return Table.ofBatch(element, entries, size, start.path(), index);
    }

    private int copy(Object array) {
        int length = Array.getLength(array);
        if (length > capacity - size) {
            grow((long) size + length);
        }
        element.copy(TableSnapshots.storable(array), 0, entries, size, length);
        size += length;
        return size - length;
    }

    private void grow(long needed) {
        if (needed > MOST_ENTRIES) {
            throw new IllegalArgumentException("The arrays " + start.path() + " of one batch have more than "
                    + MOST_ENTRIES + " entries. Use batching to make batches smaller.");
        }
        Object full = entries;
        entries = workspace.array(slot, element, (int) Math.min(MOST_ENTRIES, Math.max(needed, 2L * capacity)));
        capacity = Array.getLength(entries);
        element.copy(full, 0, entries, 0, size);
    }
}
