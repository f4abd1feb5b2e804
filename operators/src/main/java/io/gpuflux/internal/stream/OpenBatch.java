package io.gpuflux.internal.stream;

import io.gpuflux.scheduler.internal.expr.Element;
import io.gpuflux.scheduler.internal.plan.Batch;
import io.gpuflux.scheduler.internal.plan.Column;
import io.gpuflux.scheduler.internal.plan.Plan;
import java.lang.ref.WeakReference;
import java.lang.reflect.Array;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicIntegerFieldUpdater;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The batch that is being filled: with references to whole arrays, or with rows copied from items.
 *
 * <p>It is guarded by the batcher's lock, but for the <em>lane</em>. Most elements are just like the one before, and a
 * lock would cost more than the rest of their way. So the adding thread writes the next slot and then claims it; if
 * another thread has closed the lane meanwhile, the slot lies past the end of the batch, and the element is added anew.
 */
final class OpenBatch {
    private static final int FEWEST_SLOTS = 16;
    private static final Object[] NO_ARRAYS = {};
    private static final int CLOSED = Integer.MAX_VALUE;
    private static final AtomicIntegerFieldUpdater<OpenBatch> LANE =
            AtomicIntegerFieldUpdater.newUpdater(OpenBatch.class, "lane");

    private final boolean itemwise;
    private final Element[] primitives;
    private final int capacity;

    /** For arrays, each column's arrays. For items, each column's values. */
    private Object[] columns;

    private int slots;
    private int expectedSlots = FEWEST_SLOTS;
    private int elements;
    private int rows;

    /** Weak, so that a stream that falls idle does not keep it. */
    private volatile @Nullable WeakReference<Object> spare;

    /** The next slot, while the lane is open. */
    private volatile int lane = CLOSED;

    private Object[] laneColumns = {};

    // The first of those, by its usual types. Finding out for each element would cost as much as all the rest.
    private Object[] laneArrays = NO_ARRAYS;
    private double @Nullable [] laneDoubles;

    private int laneLength;
    private int laneEnd;

    OpenBatch(Inlet.Format format, int capacity) {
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
        makeRoom();
        putArrays(columns, elements++, arrays);
        rows += length;
    }

    void addRow(long[] bits, @Nullable Object reference) {
        makeRoom();
        primitives[0].set(columns[0], elements, bits[0]);
        putRest(columns, elements++, bits, reference);
        rows++;
    }

    /** Lets the adding thread add up to so many more elements of this length without the lock. */
    void openLane(long more, int length) {
        laneColumns = columns;
        laneArrays = columns[0] instanceof Object[] arrays ? arrays : NO_ARRAYS;
        laneDoubles = columns[0] instanceof double[] doubles ? doubles : null;
        laneLength = length;
        laneEnd = (int) Math.min(slots, elements + more);
        LANE.lazySet(this, elements);
    }

    /** Takes in what came through the lane, and returns how many elements that was. It comes before any other use. */
    int closeLane() {
        int added = lane == CLOSED ? 0 : LANE.getAndSet(this, CLOSED) - elements;
        elements += added;
        rows += added * laneLength;
        return added;
    }

    boolean tryAddArray(Object array, int length) {
        int slot = lane;
        if (slot >= laneEnd || length != laneLength) {
            return false;
        }
        laneArrays[slot] = array;
        return claim(slot);
    }

    boolean tryAddArrays(Object[] arrays, int length) {
        int slot = lane;
        if (slot >= laneEnd || length != laneLength) {
            return false;
        }
        putArrays(laneColumns, slot, arrays);
        return claim(slot);
    }

    boolean tryAddValue(long bits) {
        int slot = lane;
        if (slot >= laneEnd) {
            return false;
        }
        putFirstInLane(slot, bits);
        return claim(slot);
    }

    boolean tryAddRow(long[] bits, @Nullable Object reference) {
        int slot = lane;
        if (slot >= laneEnd) {
            return false;
        }
        putFirstInLane(slot, bits[0]);
        putRest(laneColumns, slot, bits, reference);
        return claim(slot);
    }

    /** Returns what was added, and starts afresh. */
    PendingResult take(Plan plan, boolean aggregable, long weight, Arrivals arrivals) {
        Object[][] taken = new Object[columns.length][];
        Arrays.setAll(taken, column -> itemwise ? new Object[] {columns[column]} : (Object[]) columns[column]);
        int[] starts = new int[itemwise ? 0 : elements + 1];
        for (int piece = 1; piece < starts.length; piece++) {
            starts[piece] = starts[piece - 1] + Array.getLength(taken[0][piece - 1]);
        }
        Batch batch = itemwise
                ? Batch.ofItems(typed(plan, taken), plan.captures(), rows, aggregable)
                : Batch.ofArrays(typed(plan, taken), plan.captures(), starts, elements, aggregable);
        columns = new Object[columns.length];
        expectedSlots = Math.max(FEWEST_SLOTS, elements + elements / 4);
        slots = 0;
        elements = 0;
        rows = 0;
        return PendingResult.of(List.of(batch), taken, weight, arrivals);
    }

    static List<Column> typed(Plan plan, Object[][] columns) {
        return IntStream.range(0, plan.inputs().size())
                .mapToObj(column -> new Column(plan.inputs().get(column), columns[column]))
                .toList();
    }

    /** Offers the first column of a batch of items that nobody will read again. Any thread may call it. */
    void recycle(Object column) {
        spare = new WeakReference<>(column);
    }

    private static void putArrays(Object[] into, int slot, Object[] arrays) {
        for (int column = 0; column < arrays.length; column++) {
            ((Object[]) into[column])[slot] = arrays[column];
        }
    }

    private boolean claim(int slot) {
        return LANE.compareAndSet(this, slot, slot + 1);
    }

    private void putFirstInLane(int slot, long bits) {
        double[] doubles = laneDoubles;
        if (doubles != null) {
            doubles[slot] = Double.longBitsToDouble(bits);
        } else {
            primitives[0].set(laneColumns[0], slot, bits);
        }
    }

    private void putRest(Object[] into, int slot, long[] bits, @Nullable Object reference) {
        for (int column = 1; column < bits.length; column++) {
            primitives[column].set(into[column], slot, bits[column]);
        }
        if (reference != null) {
            ((Object[]) into[bits.length])[slot] = reference;
        }
    }

    private void makeRoom() {
        if (elements == slots) {
            grow();
        }
    }

    private void grow() {
        slots = slots == 0 ? expectedSlots : 2 * slots;
        if (itemwise) {
            slots = Math.min(slots, capacity);
        }
        for (int column = 0; column < columns.length; column++) {
            Object grown = newColumn(column);
            if (elements > 0) {
                System.arraycopy(columns[column], 0, grown, 0, elements);
            }
            columns[column] = grown;
        }
    }

    private Object newColumn(int column) {
        WeakReference<Object> offered = spare;
        Object used = column > 0 || offered == null ? null : offered.get();
        if (used != null && Array.getLength(used) >= slots) {
            spare = null;
            return used;
        }
        return column < primitives.length ? primitives[column].newArray(slots) : new Object[slots];
    }
}
