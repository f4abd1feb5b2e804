package io.gpuflux.scheduler.internal.jvm;

import io.gpuflux.scheduler.internal.bins.Binning;
import io.gpuflux.scheduler.internal.bins.Tally;
import java.util.Arrays;

/**
 * The counts of one column of one batch. The loop of a {@link CountSink} uses the members by name.
 *
 * <p>Only a window of the codes has counters, as a layout may have millions; the few strays outside it are listed.
 */
final class Counter {
    /** Two counters for each code. Rows take turns, so that in a run of one code no increment waits for the last. */
    final int[] pairs;

    /** Where the pair of code 0 would be. */
    final int origin;

    double sum;

    // Plain comparisons are faster than Math.min and Math.max, but cannot tell the zeros apart. Where an extreme is
    // zero, all other values lie on one side of it, so the signs of the values that reached an extreme say which zeros
    // came.
    double min = Double.POSITIVE_INFINITY;
    double max = Double.NEGATIVE_INFINITY;
    private long anyBits;
    private long allBits = -1;

    private final CodeRange window;
    private final int[] special = new int[Binning.FIRST_BUCKET];
    private int[] strays = {};
    private int strayCount;

    Counter(CodeRange window) {
        this.window = window;
        pairs = new int[2 * window.size()];
        origin = -2 * window.first();
    }

    void noteSign(double extreme) {
        anyBits |= Double.doubleToRawLongBits(extreme);
        allBits &= Double.doubleToRawLongBits(extreme);
    }

    /** Counts a code outside the window. */
    void stray(int code) {
        if (code < Binning.FIRST_BUCKET) {
            special[code]++;
        } else {
            list(code);
        }
    }

    private void list(int code) {
        if (strayCount == strays.length) {
            strays = Arrays.copyOf(strays, 2 * strayCount + 16);
        }
        strays[strayCount++] = code;
    }

    /** Returns the least range that holds every bucket with a count. */
    CodeRange touched() {
        int first = Math.max(window.first(), Binning.FIRST_BUCKET);
        int end = Math.max(window.end(), first);
        while (first < end && count(first) == 0) {
            first++;
        }
        while (first < end && count(end - 1) == 0) {
            end--;
        }
        return new CodeRange(first, end).union(CodeRange.ofBuckets(strays, strayCount));
    }

    /** Ends the count of a batch of so many rows. Those that the loop passed over were dropped by a filter. */
    Tally tally(CodeRange touched, int rows) {
        int[] counts = new int[touched.size()];
        int end = Math.min(window.end(), touched.end());
        for (int code = Math.max(window.first(), touched.first()); code < end; code++) {
            counts[code - touched.first()] = count(code);
        }
        for (int i = 0; i < strayCount; i++) {
            counts[strays[i] - touched.first()]++;
        }
        for (int code = window.first(); code < Math.min(window.end(), Binning.FIRST_BUCKET); code++) {
            special[code] += count(code);
        }
        special[Binning.DROPPED] += rows - total(special) - total(counts);
        double least = min == 0 && anyBits < 0 ? -0.0 : min;
        double greatest = max == 0 && allBits >= 0 ? 0.0 : max;
        return new Tally(special, touched.first(), counts, sum, least, greatest);
    }

    private int count(int code) {
        return pairs[2 * code + origin] + pairs[2 * code + origin + 1];
    }

    private static int total(int[] counts) {
        int total = 0;
        for (int count : counts) {
            total += count;
        }
        return total;
    }
}
