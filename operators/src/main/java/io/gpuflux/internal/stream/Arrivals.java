package io.gpuflux.internal.stream;

import java.util.Arrays;

/** When each sample of a pending result reached the chain, in epoch milliseconds, run-length encoded. */
public final class Arrivals {
    private static final int[] NO_STARTS = {};
    private static final long[] NO_TIMES = {};

    private int[] starts = NO_STARTS;
    private long[] times = NO_TIMES;
    private int runs;

    /** Records that the samples from this one on arrived at this time. */
    void add(int sample, long millis) {
        if (runs > 0 && times[runs - 1] == millis) {
            return;
        }
        if (runs > 0 && starts[runs - 1] == sample) {
            runs--;
        } else if (runs == starts.length) {
            starts = Arrays.copyOf(starts, 2 * runs + 2);
            times = Arrays.copyOf(times, starts.length);
        }
        starts[runs] = sample;
        times[runs++] = millis;
    }

    public long of(int sample) {
        int found = Arrays.binarySearch(starts, 0, runs, sample);
        return times[found >= 0 ? found : -found - 2];
    }
}
