package io.gpuflux.samples.kafka.demo;

import io.gpuflux.histogram.Bucket;
import io.gpuflux.histogram.Histogram;
import io.gpuflux.samples.kafka.worker.Latencies;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;

/** The histogram of one series' positive values, from a plain loop that uses none of the library. */
final class Reference {
    private static final int BUCKETS_IN_A_DOUBLING = 1 << Latencies.SCALE;

    /** Sums depend on the order of their terms, and bounds on how a power is rounded. */
    private static final double ROUNDING = 1e-11;

    private final SortedMap<Integer, Long> counts = new TreeMap<>();
    private final DoubleSummaryStatistics statistics = new DoubleSummaryStatistics();

    void add(double value) {
        // A logarithm could misplace only a value within rounding of an edge, and the demo's seed gives none.
        counts.merge((int) Math.ceil(Math.log(value) / Math.log(2) * BUCKETS_IN_A_DOUBLING) - 1, 1L, Long::sum);
        statistics.accept(value);
    }

    long samples() {
        return statistics.getCount();
    }

    int buckets() {
        return counts.size();
    }

    /** Describes the first thing in which a histogram differs from this. */
    Optional<String> difference(Histogram actual) {
        List<Bucket> buckets = actual.buckets();
        if (actual.total() != samples()) {
            return differs("a count", actual.total(), samples());
        }
        if (buckets.size() != buckets()) {
            return differs("a number of buckets", buckets.size(), buckets());
        }
        int position = 0;
        for (Map.Entry<Integer, Long> count : counts.entrySet()) {
            int index = count.getKey();
            Bucket wanted = new Bucket(index, bound(index), bound(index + 1), count.getValue());
            Bucket found = buckets.get(position++);
            if (found.count() != wanted.count()
                    || !isClose(found.lower(), wanted.lower())
                    || !isClose(found.upper(), wanted.upper())) {
                return differs("a bucket", found, wanted);
            }
        }
        if (actual.min() != statistics.getMin()) {
            return differs("a minimum", actual.min(), statistics.getMin());
        }
        if (actual.max() != statistics.getMax()) {
            return differs("a maximum", actual.max(), statistics.getMax());
        }
        return isClose(actual.sum(), statistics.getSum())
                ? Optional.empty()
                : differs("a sum", actual.sum(), statistics.getSum());
    }

    private static double bound(int index) {
        return Math.pow(2, (double) index / BUCKETS_IN_A_DOUBLING);
    }

    private static boolean isClose(double found, double wanted) {
        return Math.abs(found - wanted) <= ROUNDING * wanted;
    }

    private static Optional<String> differs(String what, Object found, Object wanted) {
        return Optional.of("has " + what + " of " + found + ", not " + wanted);
    }
}
