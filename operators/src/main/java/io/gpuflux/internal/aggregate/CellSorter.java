package io.gpuflux.internal.aggregate;

import io.gpuflux.internal.stream.Grouped;
import io.gpuflux.internal.stream.Labels;
import io.gpuflux.internal.stream.Trigger;
import io.gpuflux.scheduler.internal.plan.Cells;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Sorts one batch's rows into cells, so that counting the cells in order gives what counting the rows would. It knows
 * nothing of earlier batches, and is for one thread.
 *
 * <p>Order matters only where a window may close. So the batch is cut into <em>runs</em>: before each row whose time
 * takes the batch's own watermark into a later pane, and where a count window ends. Within a run, the rows of one key
 * and pane share a fate, be that their series, {@code other}, or lateness. They are a cell. Cells are numbered as their
 * first rows come, which is the order in which keys claim their places.
 */
final class CellSorter implements Labeller.Sink {
    /** One pane's part of a run. */
    private static final class Slot {
        final int number;
        final long first;
        final long last;
        long newest = Long.MIN_VALUE;

        Slot(int number, long first, long last) {
            this.number = number;
            this.first = first;
            this.last = last;
        }
    }

    private final CellRule rule;
    private final int[] cellOfRow;
    private final long @Nullable [] rowTimes;
    private final CellTable table = new CellTable();
    private final Map<Long, Slot> slotsOfRun = new HashMap<>();
    private Slot[] slots = new Slot[4];
    private int slotCount;

    // The slots of the last two panes, since rows that are a little out of order go back and forth between those.
    private @Nullable Slot current;
    private @Nullable Slot previous;

    /** A row of this time or later begins a run. */
    private long closingTime;

    private long rowsLeftInWindow;
    private int rows;

    CellSorter(CellRule rule, int size, long rowsBefore, boolean keepsTimes) {
        this.rule = rule;
        this.cellOfRow = new int[size];
        this.rowTimes = keepsTimes ? new long[size] : null;
        this.rowsLeftInWindow = rule.samples() - rowsBefore % rule.samples();
        this.closingTime = rule.latenessMillis() == CellRule.NEVER ? Long.MAX_VALUE : Long.MIN_VALUE;
    }

    @Override
    public void add(@Nullable Object[] keys, long[] times, int from, int to) {
        if (rowTimes != null) {
            System.arraycopy(times, from, rowTimes, rows, to - from);
        }
        for (int next = from; next < to; ) {
            int before = next;
            next = addToSlot(keys, times, next, next + (int) Math.min(to - next, rowsLeftInWindow));
            rowsLeftInWindow -= next - before;
            if (rowsLeftInWindow == 0) {
                rowsLeftInWindow = rule.samples();
                beginRun();
            }
        }
    }

    /** Returns the cells of the rows so far. */
    Grouped finish(@Nullable Throwable failure) {
        int cells = table.size();
        Arrays.fill(cellOfRow, rows, cellOfRow.length, Cells.NONE);
        // The newest time of a slot moves the watermark as far as all of its rows do, and into no later pane than the
        // first.
        long[] times = new long[cells];
        Arrays.setAll(times, cell -> slots[table.slot(cell)].newest);
        return new Grouped(Cells.of(cells, cellOfRow), new Labels(table.keys(), times), null, rowTimes, rows, failure);
    }

    /** Adds at least one row, and then those that follow it in its slot. Returns where it stopped. */
    private int addToSlot(@Nullable Object[] keys, long[] times, int from, int to) {
        if (keys[from] == null) {
            cellOfRow[rows++] = Cells.NONE;
            return from + 1;
        }
        Slot slot = slotOf(times[from]);
        long first = slot.first;
        long last = Math.max(
                times[from], Math.min(slot.last, closingTime == Long.MAX_VALUE ? Long.MAX_VALUE : closingTime - 1));
        long newest = slot.newest;
        int shift = rows - from;
        int next = from;
        try {
            for (; next < to; next++) {
                Object key = keys[next];
                if (key == null) {
                    cellOfRow[shift + next] = Cells.NONE;
                    continue;
                }
                long time = times[next];
                if (time < first || time > last) {
                    break;
                }
                cellOfRow[shift + next] = table.cellOf(key, slot.number);
                newest = Math.max(newest, time);
            }
        } finally {
            // A key's hashCode or equals may throw, and the rows before it still count.
            slot.newest = newest;
            rows = shift + next;
        }
        return next;
    }

    private Slot slotOf(long time) {
        Trigger.Steps panes = rule.panes();
        if (panes != null && rule.latenessMillis() != CellRule.NEVER && CellRule.clamp(time) >= closingTime) {
            long closed = panes.pane(CellRule.clamp(time) - rule.latenessMillis());
            closingTime = panes.firstMillis(closed + 1) + rule.latenessMillis();
            beginRun();
        }
        Slot slot = covers(current, time) ? current : covers(previous, time) ? previous : null;
        if (slot == null) {
            slot = panes == null ? newSlot(Long.MIN_VALUE, Long.MAX_VALUE) : slotOfPane(panes, time);
        }
        if (!slot.equals(current)) {
            previous = current;
            current = slot;
        }
        return slot;
    }

    private Slot slotOfPane(Trigger.Steps panes, long time) {
        if (time != CellRule.clamp(time)) {
            // The ends of a pane that is so far away may not fit a long.
            return newSlot(time, time);
        }
        return slotsOfRun.computeIfAbsent(
                panes.pane(time), pane -> newSlot(panes.firstMillis(pane), panes.firstMillis(pane + 1) - 1));
    }

    private static boolean covers(@Nullable Slot slot, long time) {
        return slot != null && time >= slot.first && time <= slot.last;
    }

    private Slot newSlot(long first, long last) {
        if (slotCount == slots.length) {
            slots = Arrays.copyOf(slots, 2 * slotCount);
        }
        slots[slotCount] = new Slot(slotCount, first, last);
        return slots[slotCount++];
    }

    private void beginRun() {
        slotsOfRun.clear();
        current = null;
        previous = null;
    }
}
