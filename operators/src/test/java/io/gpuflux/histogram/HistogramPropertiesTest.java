package io.gpuflux.histogram;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.gpuflux.internal.histogram.FixedLayout;
import java.util.Arrays;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Random;
import java.util.stream.DoubleStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;

class HistogramPropertiesTest {
    private static final String LAYOUTS = "io.gpuflux.histogram.Counted#LAYOUTS";
    private static final int ROUNDS = 25;

    private final Random random = new Random(4);

    @ParameterizedTest
    @FieldSource(LAYOUTS)
    void everySampleIsAccountedForInABucketThatHoldsIt(Bins bins) {
        for (int round = 0; round < ROUNDS; round++) {
            double[] samples = Counted.samples(random);
            Histogram histogram = Counted.of(bins, samples);
            List<Bucket> buckets = List.copyOf(histogram.buckets());

            long[] expected = buckets.stream()
                    .mapToLong(bucket -> Arrays.stream(samples)
                            .filter(sample -> holds(bins, bucket, sample))
                            .count())
                    .toArray();
            assertThat(histogram.counts()).isEqualTo(expected);
            assertThat(buckets.stream().mapToLong(Bucket::count).toArray()).isEqualTo(expected);
            assertThat(buckets.stream().mapToDouble(Bucket::upper).toArray()).isSorted();
            assertThat(histogram.nan())
                    .isEqualTo(Arrays.stream(samples).filter(Double::isNaN).count());
            assertThat(histogram.total())
                    .isEqualTo(samples.length)
                    .isEqualTo(Arrays.stream(expected).sum()
                            + histogram.underflow()
                            + histogram.overflow()
                            + histogram.nan());
            verifySummary(
                    histogram, Arrays.stream(samples).filter(Double::isFinite).toArray());
        }
    }

    @ParameterizedTest
    @FieldSource(LAYOUTS)
    void aQuantileLiesInItsSamplesBucketAndThenWithinTheExtremes(Bins bins) {
        for (int round = 0; round < ROUNDS; round++) {
            double[] samples = Counted.samples(random);
            Histogram histogram = Counted.of(bins, samples);
            double[] sorted = Arrays.stream(samples)
                    .filter(x -> !Double.isNaN(x))
                    .sorted()
                    .toArray();
            if (Double.isNaN(histogram.min())) {
                assertThat(histogram.quantile(0.5)).isNaN();
                continue;
            }
            assertThat(histogram.quantile(0)).isEqualTo(histogram.min());
            assertThat(histogram.quantile(1)).isEqualTo(histogram.max());
            List<Bucket> buckets = List.copyOf(histogram.buckets());
            double previous = histogram.min();
            for (double q = 0.01; q < 1; q += 0.07) {
                double sample = sorted[(int) Math.ceil(q * sorted.length) - 1];
                double estimate = histogram.quantile(q);
                assertThat(previous <= estimate && estimate <= histogram.max()).isTrue();
                if (Double.isInfinite(sample)) {
                    assertThat(estimate).isEqualTo(sample < 0 ? histogram.min() : histogram.max());
                } else {
                    assertThat(place(bins, buckets, estimate)).isEqualTo(place(bins, buckets, sample));
                }
                previous = estimate;
            }
        }
    }

    @ParameterizedTest
    @FieldSource(LAYOUTS)
    void aRankIsExactAtTheTopOfEachBucket(Bins bins) {
        for (int round = 0; round < ROUNDS; round++) {
            double[] samples = Counted.samples(random);
            Histogram histogram = Counted.of(bins, samples);
            DoubleStream tops = histogram.buckets().stream()
                    .filter(bucket -> bucket.count() > 0)
                    .mapToDouble(bucket ->
                            holds(bins, bucket, bucket.upper()) ? bucket.upper() : Math.nextDown(bucket.upper()));
            DoubleStream ends = DoubleStream.of(-1 / 0.0, Math.nextDown(histogram.min()), histogram.max(), 1 / 0.0);

            DoubleStream.concat(tops, ends)
                    .filter(x -> !Double.isNaN(x))
                    .forEach(value -> assertThat(histogram.rank(value))
                            .isEqualTo(Arrays.stream(samples)
                                    .filter(x -> x <= value)
                                    .count()));
        }
    }

    @ParameterizedTest
    @FieldSource(LAYOUTS)
    void mergingEqualsCountingTogetherAndBytesRoundTrip(Bins bins) {
        for (int round = 0; round < ROUNDS; round++) {
            double[] a = Counted.samples(random);
            double[] b = Counted.samples(random);
            Histogram together = Counted.of(
                    bins,
                    DoubleStream.concat(Arrays.stream(b), Arrays.stream(a)).toArray());

            Histogram merged = Counted.of(bins, a).merge(Counted.of(bins, b));

            assertThat(allButTheSum(merged)).isEqualTo(allButTheSum(together));
            assertThat(merged.sum())
                    .isEqualTo(Counted.of(bins, a).sum() + Counted.of(bins, b).sum());
            assertThat(Histogram.empty(bins).merge(merged)).isEqualTo(merged);
            assertThat(Histogram.fromBytes(merged.toBytes())).isEqualTo(merged).hasSameHashCodeAs(merged);
            assertThat(merged.merge(Counted.of(bins, 1))).isNotEqualTo(merged);
        }
    }

    @Test
    void anAutomaticScaleIsTheFinestThatFits() {
        for (int round = 0; round < 100; round++) {
            double[] samples = Counted.samples(random);
            int limit = round % 2 == 0 ? 160 : random.nextInt(3, 40);
            Histogram automatic = Counted.of(Bins.exponential().maxBuckets(limit), samples);
            int scale = automatic.scale().orElseThrow();

            assertThat(automatic.buckets())
                    .isEqualTo(Counted.of(Bins.exponential(scale), samples).buckets());
            assertThat(span(automatic)).isLessThanOrEqualTo(limit);
            if (scale != 8) {
                assertThat(span(Counted.of(Bins.exponential(scale + 1), samples)))
                        .isGreaterThan(limit);
            }
        }
    }

    private static void verifySummary(Histogram histogram, double[] finite) {
        if (finite.length == 0) {
            assertThat(List.of(histogram.min(), histogram.max(), histogram.mean()))
                    .containsOnly(Double.NaN);
            assertThat(histogram.sum()).isZero();
            return;
        }
        DoubleSummaryStatistics expected = Arrays.stream(finite).summaryStatistics();
        double tolerance = 1e-12 * Arrays.stream(finite).map(Math::abs).sum();
        assertThat(List.of(histogram.min(), histogram.max())).containsExactly(expected.getMin(), expected.getMax());
        assertThat(histogram.sum()).isCloseTo(expected.getSum(), within(tolerance));
        assertThat(histogram.mean()).isEqualTo(histogram.sum() / finite.length);
    }

    private static List<Object> allButTheSum(Histogram h) {
        return List.of(h.bins(), h.scale(), h.buckets(), h.underflow(), h.overflow(), h.nan(), h.min(), h.max());
    }

    private static int span(Histogram histogram) {
        return DoubleStream.of(-1, 1)
                .mapToObj(sign -> histogram.buckets().stream()
                        .filter(bucket -> Math.signum(bucket.lower() + bucket.upper()) == sign)
                        .mapToInt(Bucket::index)
                        .summaryStatistics())
                .mapToInt(indexes -> indexes.getCount() == 0 ? 0 : indexes.getMax() - indexes.getMin() + 1)
                .max()
                .orElseThrow();
    }

    /** Returns a number that is the same for two values just when they share a bucket, or a gap between buckets. */
    private static long place(Bins bins, List<Bucket> buckets, double value) {
        return buckets.stream()
                .mapToLong(bucket -> holds(bins, bucket, value) ? 1 : value >= bucket.upper() ? 2 : 0)
                .sum();
    }

    private static boolean holds(Bins bins, Bucket bucket, double value) {
        if (bucket.index() == Integer.MIN_VALUE) {
            return Math.abs(value) <= bucket.upper();
        }
        if (bins instanceof FixedLayout fixed && fixed.upperInclusive()) {
            return (bucket.index() == 0 || value > bucket.lower()) && value <= bucket.upper();
        }
        return bins instanceof Bins.Exponential && bucket.upper() > 0
                ? value > bucket.lower() && value <= bucket.upper()
                : value >= bucket.lower() && value < bucket.upper();
    }
}
