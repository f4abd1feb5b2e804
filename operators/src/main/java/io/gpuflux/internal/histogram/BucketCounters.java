package io.gpuflux.internal.histogram;

import io.gpuflux.scheduler.internal.bins.Binning;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Mutable counts by bucket index, in memory proportional to the buckets in use.
 *
 * <p>A dense array covers the range where most buckets lie. The others, the outliers, are in an open-addressed hash
 * table. When that table is half full, or the number of misses has doubled, the owner calls {@link #reset} to move the
 * dense range. Both happen at geometric intervals, so the amortized cost of a sample is constant.
 */
final class BucketCounters {
    /** The dense array may cover this many indexes for each bucket in use. */
    private static final int SPARSENESS = 8;

    /** A series of a few samples stays this small, and is never rearranged. */
    private static final int MIN_OUTLIER_SLOTS = 8;

    private static final int FIRST_MISS_LIMIT = 32;
    private static final int[] NO_INDEXES = {};
    private static final long[] NO_COUNTS = {};

    private long[] dense = NO_COUNTS;
    private int denseStart;

    private int[] outlierIndexes = NO_INDEXES;
    private long[] outlierCounts = NO_COUNTS;
    private int outliers;
    private int outlierSlots = MIN_OUTLIER_SLOTS;
    private long misses;
    private long missLimit = FIRST_MISS_LIMIT;

    /** The only counts so far, from {@link #denseStart}, as they were given. A short stream has no more, and so needs no dense array. */
    private int @Nullable [] sole;

    /** Adds a positive count. If it returns false, {@link #reset} must be called before the next one. */
    boolean add(int index, long count) {
        long[] counts = dense;
        int at = index - denseStart;
        if (at >= 0 && at < counts.length) {
            counts[at] += count;
            return true;
        }
        if (sole != null) {
            makeDense(sole);
            return add(index, count);
        }
        addOutlier(index, count);
        return ++misses < missLimit && 2 * outliers < outlierSlots;
    }

    /**
     * Adds the counts of some codes, for as long as they are of positive buckets in the dense array, and returns where it
     * stopped. It calls nothing, so that the misses of a cold array overlap.
     */
    int addWhileDense(int[] codes, int @Nullable [] counts, int from, int to, int origin, int shift, int signBits) {
        long[] into = dense;
        int start = denseStart;
        int entry = from;
        for (; entry < to; entry++) {
            int code = codes[entry];
            int at = ((code - origin) >> shift) - start;
            if (at < 0 || at >= into.length || code < Binning.FIRST_BUCKET || (code & signBits) != 0) {
                break;
            }
            into[at] += counts == null ? 1 : counts[entry];
        }
        return entry;
    }

    /**
     * Adds the counts of consecutive indexes, zeros too, if the dense array covers them all, or if they are the first and
     * fill enough of their range to become it. Returns whether it did. The counts must not change afterwards.
     */
    boolean addAll(int firstIndex, int[] counts) {
        if (sole != null) {
            makeDense(sole);
        } else if (dense.length + outliers == 0 && counts.length <= (long) SPARSENESS * Counts.nonEmpty(counts)) {
            sole = counts;
            denseStart = firstIndex;
            return true;
        }
        int first = firstIndex - denseStart;
        if (first < 0 || first > dense.length - counts.length) {
            return false;
        }
        for (int i = 0; i < counts.length; i++) {
            dense[first + i] += counts[i];
        }
        return true;
    }

    /** Estimates the heap that its arrays take, or will before it next asks to be {@link #reset}. */
    long bytes() {
        return (long) Long.BYTES * (sole == null ? dense.length : sole.length)
                + (long) (Integer.BYTES + Long.BYTES) * outlierSlots;
    }

    Counts counts() {
        if (sole != null) {
            return Counts.ofDense(denseStart, sole);
        }
        int inDense = 0;
        for (long count : dense) {
            inDense += Long.signum(count);
        }
        if (inDense + outliers == 0) {
            return Counts.NONE;
        }
        Counts.Builder all = new Counts.Builder(inDense + outliers);
        int[] sorted = sortedOutliers();
        int next = 0;
        for (; next < outliers && sorted[next] < denseStart; next++) {
            all.add(sorted[next], outlierCounts[slot(sorted[next])]);
        }
        for (int at = 0; at < dense.length; at++) {
            all.add(denseStart + at, dense[at]);
        }
        for (; next < outliers; next++) {
            all.add(sorted[next], outlierCounts[slot(sorted[next])]);
        }
        return all.build();
    }

    /** Replaces the contents, and places the dense array where it covers the most buckets. */
    void reset(Counts counts) {
        long reach = (long) SPARSENESS * counts.size();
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
            dense = NO_COUNTS;
        } else {
            int span = counts.index(first + covered - 1) - counts.index(first) + 1;
            int margin = span / 4 + 4;
            denseStart = counts.index(first) - margin;
            dense = new long[span + 2 * margin];
        }
        int wanted = Math.max(MIN_OUTLIER_SLOTS, 4 * (counts.size() - covered) + covered / 2);
        outlierSlots = Integer.highestOneBit(wanted - 1) * 2;
        outlierIndexes = NO_INDEXES;
        outlierCounts = NO_COUNTS;
        outliers = 0;
        sole = null;
        for (int entry = 0; entry < counts.size(); entry++) {
            add(counts.index(entry), counts.count(entry));
        }
        missLimit = 2 * misses + FIRST_MISS_LIMIT;
    }

    private void makeDense(int[] given) {
        dense = new long[given.length];
        sole = null;
        Arrays.setAll(dense, at -> given[at]);
    }

    private void addOutlier(int index, long count) {
        if (outliers == 0) {
            outlierIndexes = new int[outlierSlots];
            outlierCounts = new long[outlierSlots];
        }
        int slot = slot(index);
        if (outlierCounts[slot] == 0) {
            outlierIndexes[slot] = index;
            outliers++;
        }
        outlierCounts[slot] += count;
    }

    /** Returns an outlier's slot, or else the free slot where it would go. */
    private int slot(int index) {
        int mask = outlierSlots - 1;
        int slot = (index * 0x9E3779B9) >>> Integer.numberOfLeadingZeros(mask);
        while (outlierCounts[slot] != 0 && outlierIndexes[slot] != index) {
            slot = (slot + 1) & mask;
        }
        return slot;
    }

    private int[] sortedOutliers() {
        int[] sorted = new int[outliers];
        for (int slot = 0, found = 0; found < outliers; slot++) {
            if (outlierCounts[slot] != 0) {
                sorted[found++] = outlierIndexes[slot];
            }
        }
        Arrays.sort(sorted);
        return sorted;
    }
}
