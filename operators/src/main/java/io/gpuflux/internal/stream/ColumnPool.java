package io.gpuflux.internal.stream;

import io.gpuflux.scheduler.internal.expr.Element;
import io.gpuflux.scheduler.internal.plan.Batch;
import io.gpuflux.scheduler.internal.plan.Column;
import java.lang.ref.WeakReference;
import java.lang.reflect.Array;
import java.util.Arrays;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

/**
 * The arrays of batches that have been emitted, for later batches to fill again. The drain gives them, and upstream's
 * thread takes them. They are held weakly, so that the pool of a stream that falls idle empties.
 *
 * <p>A batch is emitted only after its last attempt, so no retry reads a reused array. An attempt that was given up may
 * still do so, but its result is ignored.
 */
final class ColumnPool {
    private final Queue<WeakReference<Object[]>> free = new ConcurrentLinkedQueue<>();

    /** How many arrays of the oldest column have been taken. */
    private int taken;

    /** Takes only the batch's own pieces: an array in the slot after them lost its claim, and is in the next batch. */
    void give(Batch batch) {
        for (Column column : batch.columns()) {
            free.add(new WeakReference<>(Arrays.copyOf(column.pieces(), batch.pieces())));
        }
    }

    /** Returns an array of at least this length. One more than twice as long would hold memory that nobody counts. */
    Object take(Element element, int length) {
        for (WeakReference<Object[]> oldest = free.peek(); oldest != null; oldest = free.peek()) {
            Object[] arrays = oldest.get();
            Object array = arrays == null || taken == arrays.length ? null : arrays[taken++];
            if (array == null) {
                free.remove();
                taken = 0;
            } else if (Array.getLength(array) >= length
                    && Array.getLength(array) / 2 <= length
                    && array.getClass().componentType() == element.primitive()) {
                return array;
            }
        }
        return element.newArray(length);
    }
}
