package io.gpuflux.bench;

import io.gpuflux.histogram.Bins;

/** 256 even bins from 0, as one would write them by hand: scale and truncate, with no care for exact edges. */
final class EvenCounts {
    static final int BINS = 256;

    /** Underflow, the bins, overflow and NaN. */
    final long[] counts = new long[BINS + 3];

    double sum;
    double min = Double.POSITIVE_INFINITY;
    double max = Double.NEGATIVE_INFINITY;
    private final double upper;
    private final double scale;

    EvenCounts(double upper) {
        this.upper = upper;
        this.scale = BINS / upper;
    }

    static Bins bins(double upper) {
        return Bins.even(0, upper, BINS);
    }

    void count(double x) {
        counts[x < 0 ? 0 : x < upper ? 1 + (int) (x * scale) : x >= upper ? BINS + 1 : BINS + 2]++;
    }

    EvenCounts countScores(double[] array) {
        for (double x : array) {
            count(Data.score(x));
        }
        return this;
    }

    EvenCounts countWithSummary(double[] array) {
        double localSum = sum;
        double localMin = min;
        double localMax = max;
        for (double x : array) {
            count(x);
            localSum += x;
            if (x < localMin) {
                localMin = x;
            }
            if (x > localMax) {
                localMax = x;
            }
        }
        sum = localSum;
        min = localMin;
        max = localMax;
        return this;
    }

    void merge(EvenCounts other) {
        for (int bin = 0; bin < counts.length; bin++) {
            counts[bin] += other.counts[bin];
        }
        sum += other.sum;
        min = Math.min(min, other.min);
        max = Math.max(max, other.max);
    }
}
