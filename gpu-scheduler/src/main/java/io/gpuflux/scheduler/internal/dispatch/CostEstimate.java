package io.gpuflux.scheduler.internal.dispatch;

import java.util.Arrays;

/**
 * What one kind and size of batch costs on one device: the median of the last few runs, so that slow first runs and a
 * pause of the collector leave no trace.
 */
final class CostEstimate {
    private static final int RUNS = 7;

    private final double[] recent = new double[RUNS];
    private final double[] sorted = new double[RUNS];
    private int samples;
    private int next;
    private double median;

    void add(long weight, long nanos) {
        recent[next] = (double) nanos / weight;
        next = (next + 1) % RUNS;
        samples = Math.min(samples + 1, RUNS);
        System.arraycopy(recent, 0, sorted, 0, samples);
        Arrays.sort(sorted, 0, samples);
        median = sorted[(samples - 1) / 2];
    }

    /** Returns how many runs the estimate stands on. */
    int samples() {
        return samples;
    }

    /** Returns the expected time of a batch, or 0 if nothing is known. */
    long nanos(long weight) {
        return (long) (median * weight);
    }
}
