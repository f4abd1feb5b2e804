package io.gpuflux.internal.window;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.BinaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A first-in, first-out queue that gives the merge of all its values, for four merges a value however long it is.
 *
 * <p>It is the two-stacks algorithm. New values go on the back stack, which keeps their running total. When the oldest
 * must leave and the front stack is empty, the back is turned over onto it. There each value has a <em>suffix</em>: its
 * merge with all the newer ones below it. The whole is the top suffix merged with the back's total.
 *
 * <p>A suffix can be far larger than its value, as a histogram of many samples is. So of n suffixes only every sqrt(n)th
 * is kept, and those between two are made again, at one more merge each, when the top of the stack comes down to them.
 */
final class MergeQueue<S> {
    /** How values merge, and what hears of each one that the queue takes or lets go. */
    interface Owner<S> extends BinaryOperator<S> {
        void replaced(@Nullable S dropped, @Nullable S taken);
    }

    private static final class Entry<S> {
        final long rank;
        final S value;

        @Nullable
        S suffix;

        Entry(long rank, S value) {
            this.rank = rank;
            this.value = value;
        }
    }

    private final Owner<S> owner;
    private List<Entry<S>> front = List.of();
    private List<Entry<S>> back = new ArrayList<>(1);
    private @Nullable S backTotal;
    private int stride = 1;

    /** The highest place in the front that has its suffix, or -1. */
    private int merged = -1;

    MergeQueue(Owner<S> owner) {
        this.owner = owner;
    }

    boolean isEmpty() {
        return front.isEmpty() && back.isEmpty();
    }

    /** Returns the rank that the oldest value was added with. */
    long oldestRank() {
        return (front.isEmpty() ? back.get(0) : front.get(front.size() - 1)).rank;
    }

    void add(long rank, S value) {
        back.add(new Entry<>(rank, value));
        owner.replaced(null, value);
        setBackTotal(backTotal == null ? value : owner.apply(backTotal, value));
    }

    void removeOldest() {
        if (front.isEmpty()) {
            front = back;
            Collections.reverse(front);
            back = new ArrayList<>(1);
            setBackTotal(null);
            stride = (int) Math.sqrt(front.size());
        }
        Entry<S> oldest = front.remove(front.size() - 1);
        setSuffix(oldest, null);
        owner.replaced(oldest.value, null);
        while (merged >= front.size() || (merged >= 0 && front.get(merged).suffix == null)) {
            merged--;
        }
    }

    /** Does one merge, and returns that of all the values if no more are needed. The queue must not be empty. */
    @Nullable
    S stepToTotal() {
        int top = front.size() - 1;
        S below = merged < 0 ? null : front.get(merged).suffix;
        if (merged == top) {
            return below == null ? backTotal : backTotal == null ? below : owner.apply(below, backTotal);
        }
        Entry<S> next = front.get(merged + 1);
        setSuffix(next, below == null ? next.value : owner.apply(next.value, below));
        if (merged > 0 && merged % stride != 0 && merged < top - top % stride) {
            setSuffix(front.get(merged), null);
        }
        merged++;
        return null;
    }

    private void setSuffix(Entry<S> entry, @Nullable S suffix) {
        owner.replaced(entry.suffix, suffix);
        entry.suffix = suffix;
    }

    private void setBackTotal(@Nullable S total) {
        owner.replaced(backTotal, total);
        backTotal = total;
    }
}
