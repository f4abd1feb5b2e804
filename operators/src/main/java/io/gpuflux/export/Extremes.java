package io.gpuflux.export;

import io.gpuflux.histogram.Bucket;
import io.gpuflux.histogram.Histogram;
import java.util.List;
import java.util.OptionalDouble;

/**
 * The minimum and maximum to report beside a histogram's buckets. Back ends take them to lie in the first and the last
 * bucket that is not empty, so one that does not is left out. That happens where an infinity is alone in its bucket, and
 * where a long was rounded onto a bound.
 */
record Extremes(OptionalDouble min, OptionalDouble max) {
    static Extremes of(Histogram histogram) {
        List<Bucket> occupied =
                histogram.buckets().stream().filter(each -> each.count() > 0).toList();
        if (occupied.isEmpty()) {
            return new Extremes(OptionalDouble.empty(), OptionalDouble.empty());
        }
        boolean exponential = histogram.scale().isPresent();
        return new Extremes(
                within(occupied.get(0), histogram.min(), exponential),
                within(occupied.get(occupied.size() - 1), histogram.max(), exponential));
    }

    private static OptionalDouble within(Bucket bucket, double value, boolean exponential) {
        if (exponential && bucket.index() == Integer.MIN_VALUE) {
            // A point has no field for a zero threshold, so its readers take these samples for zeros.
            return OptionalDouble.of(0);
        }
        boolean inside = (exponential && value < 0)
                ? bucket.lower() <= value && value < bucket.upper()
                : bucket.lower() < value && value <= bucket.upper();
        return inside ? OptionalDouble.of(value) : OptionalDouble.empty();
    }
}
