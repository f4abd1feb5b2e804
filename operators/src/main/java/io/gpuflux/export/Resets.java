package io.gpuflux.export;

import io.gpuflux.histogram.Histogram;
import io.gpuflux.internal.histogram.Counts;
import io.gpuflux.internal.histogram.ExponentialSnapshot;
import java.util.stream.IntStream;

/** Tells when a cumulative histogram has started again. Its total may have caught up since, so every bucket counts. */
final class Resets {
    private Resets() {}

    /** Returns whether any count is lower in the later of two histograms of one metric. */
    static boolean between(Histogram earlier, Histogram later) {
        if (later.total() < earlier.total()) {
            return true;
        }
        if (earlier instanceof ExponentialSnapshot before && later instanceof ExponentialSnapshot after) {
            int steps = before.scale().orElseThrow() - after.scale().orElseThrow();
            return after.zero() < before.zero()
                    || falls(before.positive(), after.positive(), steps)
                    || falls(before.negative(), after.negative(), steps);
        }
        long[] before = earlier.counts();
        long[] after = later.counts();
        return IntStream.range(0, before.length).anyMatch(bucket -> after[bucket] < before[bucket]);
    }

    /** Compares at the coarser scale. The later counts are {@code steps} coarser, or finer if that is negative. */
    private static boolean falls(Counts earlier, Counts later, int steps) {
        Counts before = earlier.coarser(Math.max(steps, 0));
        Counts after = later.coarser(Math.max(-steps, 0));
        return IntStream.range(0, before.size())
                .anyMatch(entry -> after.countAt(before.index(entry)) < before.count(entry));
    }
}
