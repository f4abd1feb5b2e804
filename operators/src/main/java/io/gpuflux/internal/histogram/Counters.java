package io.gpuflux.internal.histogram;

import java.util.Arrays;

/**
 * Mutable counts by bucket index, in memory that follows the buckets in use.
 *
 * <p>A plain array, the window, covers the range where most buckets lie. The others, the strays, are in an
 * open-addressed table. When that table fills, or has been hit as often again as ever before, the owner has the window
 * placed anew. Both happen at geometric intervals, so the cost for each sample is constant.
 */
final class Counters {
    /** The widest range that always gets a window. */
    static final int SMALL_RANGE = 256;

    /** Beyond that, a window may cover this many indexes for each bucket in use. */
    private static final int SPARSENESS = 8;

    private static final int MIN_STRAY_SLOTS = 32;
    private static final int[] NO_INDEXES = {};
    private static final long[] NO_COUNTS = {};

    private long[] window;
    private int windowStart;

    private int[] strayIndexes = NO_INDEXES;
    private long[] strayCounts = NO_COUNTS;
    private int strays;
    private int straySlots = MIN_STRAY_SLOTS;
    private long misses;
    private long missLimit = MIN_STRAY_SLOTS;

    /** Starts with a window over the indexes from 0 up to a length. */
    Counters(int length) {
        window = length == 0 ? NO_COUNTS : new long[length];
    }

    /** Adds a positive count. If it returns false, {@link #reset} must be called before the next one. */
    boolean add(int index, long count) {
        long[] counts = window;
        int at = index - windowStart;
        if (at >= 0 && at < counts.length) {
            counts[at] += count;
            return true;
        }
        addStray(index, count);
        return ++misses < missLimit && 2 * strays < straySlots;
    }

    Counts counts() {
        int inWindow = 0;
        for (long count : window) {
            inWindow += count == 0 ? 0 : 1;
        }
        if (inWindow + strays == 0) {
            return Counts.NONE;
        }
        Counts.Builder all = new Counts.Builder(inWindow + strays);
        int[] sorted = sortedStrays();
        int next = 0;
        for (; next < strays && sorted[next] < windowStart; next++) {
            all.add(sorted[next], strayCounts[slot(sorted[next])]);
        }
        for (int at = 0; at < window.length; at++) {
            all.add(windowStart + at, window[at]);
        }
        for (; next < strays; next++) {
            all.add(sorted[next], strayCounts[slot(sorted[next])]);
        }
        return all.build();
    }

    /** Replaces the contents, with the window over as many of them as it may cover. */
    void reset(Counts counts) {
        long reach = Math.max(SMALL_RANGE, (long) SPARSENESS * counts.size());
        int first = 0;
        int covered = 0;
        for (int from = 0, to = 0; to < counts.size(); to++) {
            while (counts.index(to) - counts.index(from) >= reach) {
                from++;
            }
            if (to - from >= covered) {
                first = from;
                covered = to - from + 1;
            }
        }
        if (covered == 0) {
            window = NO_COUNTS;
        } else {
            int span = counts.index(first + covered - 1) - counts.index(first) + 1;
            int margin = span / 4 + 4;
            windowStart = counts.index(first) - margin;
            window = new long[span + 2 * margin];
        }
        int wanted = Math.max(MIN_STRAY_SLOTS, 4 * (counts.size() - covered) + covered / 2);
        straySlots = Integer.highestOneBit(wanted - 1) * 2;
        strayIndexes = NO_INDEXES;
        strayCounts = NO_COUNTS;
        strays = 0;
        for (int entry = 0; entry < counts.size(); entry++) {
            add(counts.index(entry), counts.count(entry));
        }
        missLimit = 2 * misses + MIN_STRAY_SLOTS;
    }

    private void addStray(int index, long count) {
        if (strays == 0) {
            strayIndexes = new int[straySlots];
            strayCounts = new long[straySlots];
        }
        int slot = slot(index);
        if (strayCounts[slot] == 0) {
            strayIndexes[slot] = index;
            strays++;
        }
        strayCounts[slot] += count;
    }

    /** Returns where a stray is, or else the free slot where it would go. */
    private int slot(int index) {
        int mask = straySlots - 1;
        int slot = (index * 0x9E3779B9) >>> Integer.numberOfLeadingZeros(mask);
        while (strayCounts[slot] != 0 && strayIndexes[slot] != index) {
            slot = (slot + 1) & mask;
        }
        return slot;
    }

    private int[] sortedStrays() {
        int[] sorted = new int[strays];
        for (int slot = 0, found = 0; found < strays; slot++) {
            if (strayCounts[slot] != 0) {
                sorted[found++] = strayIndexes[slot];
            }
        }
        Arrays.sort(sorted);
        return sorted;
    }
}
