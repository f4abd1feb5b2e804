package io.gpuflux.internal.stream;

import io.gpuflux.scheduler.internal.expr.Captures;
import io.gpuflux.scheduler.internal.expr.Element;
import io.gpuflux.scheduler.internal.plan.Batch;
import io.gpuflux.scheduler.internal.plan.Column;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicIntegerFieldUpdater;
import org.jspecify.annotations.Nullable;

/**
 * The batch that is being filled: with references to whole arrays or to items, or with rows copied from items. Each element takes
 * one slot.
 *
 * <p>Only upstream's thread adds, and mostly with no lock, which would cost more than the rest of an element's way. It
 * writes the next slot and then claims it with a compare-and-set of the size. If another thread has sealed the batch
 * meanwhile, the claim fails, the slot lies past the batch's end, and the element is added anew to the next batch. All
 * but the {@code tryAdd} methods need the batcher's lock.
 *
 * <p>For a fast stream of items, even the compare-and-set is half the cost. An <em>unfenced</em> batch only stores its
 * size, so a thread that seals it may miss the last few rows. These <em>stragglers</em> stay in their slots, and their
 * size overwrites the seal, which is how the batcher finds them later. That needs no fence: all threads see the writes
 * to one field in one order, so upstream's either reads the seal and is refused, or overwrites it; and each store of the
 * size releases the rows before it.
 */
final class OpenBatch {
    private static final int SEALED = Integer.MAX_VALUE;
    private static final AtomicIntegerFieldUpdater<OpenBatch> SIZE =
            AtomicIntegerFieldUpdater.newUpdater(OpenBatch.class, "size");
    private static final Object[] NO_OBJECTS = {};

    final Arrivals arrivals = new Arrivals();
    final long openedAtNanos;
    final boolean unfenced;

    private final Inlet<?> inlet;
    private final boolean itemwise;
    private final ColumnPool pool;

    /** For arrays, each column's arrays. For items, each column's values. */
    private final Object[] columns;

    // The first column by its commonest types. Testing the type for each element would cost as much as adding it.
    private Object[] firstArrays = NO_OBJECTS;
    private double @Nullable [] firstDoubles;

    // What an inlet does not have stays empty.
    private int[] starts = {0};
    private Object[] elements = NO_OBJECTS;
    private Labels[] labels = {};
    private Object[] keys = NO_OBJECTS;
    private long[] times = {};

    private volatile int size;
    private int slots;

    /** The elements that have been sent, once it is sealed. */
    private int sent;

    // An element is refused if it would take the size or the rows beyond these.
    private int sizeLimit;
    private int rowLimit;

    OpenBatch(Inlet<?> inlet, ColumnPool pool, int slots, boolean unfenced, long openedAtNanos) {
        this.inlet = inlet;
        this.itemwise = inlet.kind() == Inlet.Kind.ITEMS;
        this.pool = pool;
        this.columns = new Object[inlet.items() == null ? inlet.columns().size() : 0];
        this.unfenced = unfenced;
        this.openedAtNanos = openedAtNanos;
        resize(slots);
    }

    boolean tryAddArray(Object array, int length) {
        int slot = size;
        if (slot >= sizeLimit || length > rowLimit - starts[slot]) {
            return false;
        }
        firstArrays[slot] = array;
        starts[slot + 1] = starts[slot] + length;
        return claim(slot);
    }

    boolean tryAddArrays(Object[] arrays, int length, @Nullable Object element, @Nullable Labels rowLabels) {
        int slot = size;
        if (slot >= sizeLimit) {
            return false;
        }
        for (int column = 1; column < arrays.length; column++) {
            ((Object[]) columns[column])[slot] = arrays[column];
        }
        if (element != null) {
            elements[slot] = element;
        }
        if (rowLabels != null) {
            labels[slot] = rowLabels;
        }
        return tryAddArray(arrays[0], length);
    }

    boolean tryAddValue(long bits) {
        int slot = size;
        if (slot >= sizeLimit) {
            return false;
        }
        double[] doubles = firstDoubles;
        if (doubles != null) {
            doubles[slot] = Double.longBitsToDouble(bits);
        } else {
            inlet.columns().get(0).set(columns[0], slot, bits);
        }
        return claim(slot);
    }

    boolean tryAddRow(long[] bits, @Nullable Object item) {
        int slot = size;
        if (slot >= sizeLimit) {
            return false;
        }
        for (int column = 1; column < bits.length; column++) {
            inlet.columns().get(column).set(columns[column], slot, bits[column]);
        }
        if (item != null) {
            elements[slot] = item;
        }
        return tryAddValue(bits[0]);
    }

    boolean tryAddItem(Object item) {
        int slot = size;
        if (slot >= sizeLimit) {
            return false;
        }
        elements[slot] = item;
        return claim(slot);
    }

    boolean tryAddSample(long bits, Object key, long epochMillis) {
        int slot = size;
        if (slot >= sizeLimit) {
            return false;
        }
        keys[slot] = key;
        times[slot] = epochMillis;
        return tryAddValue(bits);
    }

    /** Makes sure that the next element is taken, whatever its length. The batch will have at most so many. */
    void makeRoom(int mostElements) {
        if (size == slots) {
            resize((int) Math.min(2L * slots, mostElements));
        }
        limit(slots, Integer.MAX_VALUE);
    }

    /** Lets elements in with no lock until the batch has so many elements or rows, or runs out of slots. */
    void limit(int mostElements, int mostRows) {
        sizeLimit = Math.min(slots, mostElements);
        rowLimit = mostRows;
    }

    int size() {
        return size;
    }

    /** Returns the rows in the first so many elements. */
    int rows(int count) {
        return itemwise ? count : starts[count];
    }

    /** Refuses all further elements, and returns how many there are. */
    int seal() {
        sent = SIZE.getAndSet(this, SEALED);
        return sent;
    }

    /** Returns a batch of the rows that have turned up since it was sealed, or since the last call; null if none has. */
    @Nullable
    OpenBatch takeStragglers() {
        int end = size;
        if (end == SEALED || end == sent) {
            return null;
        }
        int count = end - sent;
        // The shared pool may hold this very batch's columns by now.
        OpenBatch stragglers = new OpenBatch(inlet, new ColumnPool(), count, false, openedAtNanos);
        for (int i = 0; i < columns.length; i++) {
            System.arraycopy(columns[i], sent, stragglers.columns[i], 0, count);
        }
        if (elements.length > 0) {
            System.arraycopy(elements, sent, stragglers.elements, 0, count);
        }
        stragglers.size = count;
        sent = end;
        return stragglers;
    }

    /** Returns the first so many elements as one batch. */
    Batch whole(int count, Chain.Prepared prepared, boolean aggregable) {
        Captures captures = prepared.captures();
        if (prepared.items() != null) {
            return Batch.ofUnread(prepared.items().loader(elements), captures, count, aggregable);
        }
        return itemwise
                ? Batch.ofItems(typedColumns(), captures, count, aggregable)
                : Batch.ofArrays(typedColumns(), captures, starts, count, aggregable);
    }

    List<Column> typedColumns() {
        Column[] typed = new Column[columns.length];
        for (int i = 0; i < typed.length; i++) {
            Element element = inlet.columns().get(i);
            typed[i] = itemwise ? Column.of(element, columns[i]) : new Column(element, (Object[]) columns[i]);
        }
        return List.of(typed);
    }

    /** Returns the upstream objects among the first so many that it holds. */
    List<Object> elements(int count) {
        // A sublist's get takes as long as finding an item's key.
        List<Object> all = Arrays.asList(elements);
        return count < elements.length ? all.subList(0, count) : all;
    }

    /** Returns each piece's labels. All the rows of items are one piece. */
    Labels[] labels() {
        return keys.length > 0 ? new Labels[] {new Labels(keys, times)} : labels;
    }

    /** Adds the element that has been written to a slot, and returns false if that came too late. */
    boolean claim(int slot) {
        if (unfenced) {
            SIZE.lazySet(this, slot + 1);
            return true;
        }
        return SIZE.compareAndSet(this, slot, slot + 1);
    }

    private void resize(int length) {
        for (int i = 0; i < columns.length; i++) {
            Object grown = itemwise ? pool.take(inlet.columns().get(i), length) : new Object[length];
            if (size > 0) {
                System.arraycopy(columns[i], 0, grown, 0, size);
            }
            columns[i] = grown;
        }
        firstDoubles = columns.length > 0 && columns[0] instanceof double[] doubles ? doubles : null;
        if (!itemwise) {
            firstArrays = (Object[]) columns[0];
            starts = Arrays.copyOf(starts, length + 1);
        }
        if (inlet.kept() == Inlet.Kept.NOTHING) {
            elements = inlet.kind() == Inlet.Kind.ARRAYS ? firstArrays : NO_OBJECTS;
        } else if (inlet.kept() == Inlet.Kept.LABELS && itemwise) {
            keys = Arrays.copyOf(keys, length);
            times = Arrays.copyOf(times, length);
        } else {
            elements = Arrays.copyOf(elements, length);
            labels = Arrays.copyOf(labels, inlet.kept() == Inlet.Kept.LABELS ? length : 0);
        }
        slots = length;
    }
}
