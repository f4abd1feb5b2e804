package io.gpuflux.scheduler.internal.jvm.codegen;

import io.gpuflux.scheduler.internal.bins.Binning;
import io.gpuflux.scheduler.internal.bins.Tally;

/**
 * The counts of one column of one batch. The loop of a {@link CountsWriter} uses the members by name.
 *
 * <p>Only a range of the codes has counters, as a layout may have millions; the strays outside it are listed.
 */
public final class Counter {
    /** The counts of the codes from {@link #first} on. */
    public final int[] counts;

    public final int first;
    public double sum;
    public double min = Double.POSITIVE_INFINITY;
    public double max = Double.NEGATIVE_INFINITY;

    /** The codes outside the range. */
    public final int[] strays;

    public int strayCount;

    private final CodeRange range;

    /** Takes an array with room for all the strays that can come. */
    public Counter(CodeRange range, int[] strays) {
        this.range = range;
        this.strays = strays;
        counts = new int[range.size()];
        first = range.first();
    }

    /** Returns the least range that holds every bucket with a count. */
    public CodeRange touched() {
        int start = Math.max(first, Binning.FIRST_BUCKET);
        int end = Math.max(range.end(), start);
        while (start < end && counts[start - first] == 0) {
            start++;
        }
        while (start < end && counts[end - 1 - first] == 0) {
            end--;
        }
        return new CodeRange(start, end).union(CodeRange.ofBuckets(strays, strayCount));
    }

    /** Ends the count of a batch of so many rows. Those that the loop passed over were dropped by a filter. */
    public Tally tally(CodeRange touched, int rows) {
        int[] buckets = new int[touched.size()];
        int start = Math.max(first, touched.first());
        int end = Math.min(range.end(), touched.end());
        if (start < end) {
            System.arraycopy(counts, start - first, buckets, start - touched.first(), end - start);
        }
        int[] special = new int[Binning.FIRST_BUCKET];
        for (int i = 0; i < strayCount; i++) {
            if (strays[i] < Binning.FIRST_BUCKET) {
                special[strays[i]]++;
            } else {
                buckets[strays[i] - touched.first()]++;
            }
        }
        for (int code = first; code < Math.min(range.end(), Binning.FIRST_BUCKET); code++) {
            special[code] += counts[code - first];
        }
        special[Binning.DROPPED] += rows - total(special) - total(buckets);
        return new Tally(special, touched.first(), buckets, sum, min, max);
    }

    private static int total(int[] counts) {
        int total = 0;
        for (int count : counts) {
            total += count;
        }
        return total;
    }
}
