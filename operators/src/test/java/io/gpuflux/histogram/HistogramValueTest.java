package io.gpuflux.histogram;

import static java.lang.Double.NEGATIVE_INFINITY;
import static java.lang.Double.NaN;
import static java.lang.Double.POSITIVE_INFINITY;
import static java.util.Map.entry;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import io.gpuflux.scheduler.internal.expr.Element;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class HistogramValueTest {
    private static final double[] ZERO_TO_99 =
            IntStream.range(0, 100).asDoubleStream().toArray();

    @Test
    void inputsThatTripShortcutsAreCountedRight() {
        Histogram ints = Counted.of(Bins.even(0, 12, 7), Element.INT, new int[] {2, 6, 7, 2, 3, 0, 2, 2, 6, 999});
        assertThat(ints.counts()).containsExactly(1, 5, 0, 2, 1, 0, 0);
        assertThat(ints.overflow()).isOne();

        int[] wide = {-1_500_000_000, -1, 0, 1_499_999_999};
        assertThat(Counted.of(Bins.even(-1.5e9, 1.5e9, 100), Element.INT, wide).buckets())
                .filteredOn(bucket -> bucket.count() == 1)
                .map(Bucket::index)
                .containsExactly(0, 49, 50, 99);
        assertThat(Counted.of(Bins.even(-60, 64, 4), Element.BYTE, new byte[] {-60, -1, 10, 63})
                        .counts())
                .containsExactly(1, 1, 1, 1);
        assertThat(Counted.of(Bins.even(-1, 1, 10), Element.FLOAT, new float[] {0.99999994f})
                        .counts()[9])
                .isOne();
        assertThat(Counted.of(Bins.even(0, 100, 100), ZERO_TO_99).counts()).containsOnly(1);
        assertThat(Counted.of(Bins.edges(0, 1, 2, 3), 1, 2).counts()).containsExactly(0, 1, 1);
    }

    @Test
    void aRankThatIsWholeButForRoundingIsThatRank() {
        Histogram histogram = Counted.of(Bins.even(0, 100, 100), ZERO_TO_99);

        for (int percent = 1; percent < 100; percent++) {
            for (double q : new double[] {percent / 100.0, percent * 0.01, 1 - (100 - percent) / 100.0}) {
                assertThat(histogram.quantile(q)).as("q = " + q).isCloseTo(percent - 0.5, within(1e-9));
            }
        }
        assertThat(histogram.quantile(0.07 + 1e-14)).isCloseTo(7.5, within(1e-9));
        assertThat(histogram.quantile(Double.MIN_VALUE)).isCloseTo(0.5, within(1e-9));
    }

    @Test
    void aStraySampleCoarsensAnAutomaticScaleButNotAFixedOne() {
        double[] samples = IntStream.rangeClosed(0, 100)
                .mapToDouble(i -> i == 0 ? 1e-15 : 129 + i / 50.0)
                .toArray();
        samples[100] = 900;

        assertThat(Counted.of(Bins.exponential(), samples).scale()).hasValue(1);
        assertThat(Counted.of(Bins.exponential(), samples).quantile(0.5)).isCloseTo(154.5, within(0.1));
        assertThat(Counted.of(Bins.exponential(5), samples).quantile(0.5)).isCloseTo(130, within(130 * 0.022));
    }

    @Test
    void exponentialBinsTakeInfinityAndNegativeZero() {
        Histogram histogram = Counted.of(Bins.exponential(0), 1, POSITIVE_INFINITY, 2, -0.0, -3);

        assertThat(histogram.buckets())
                .containsExactly(
                        new Bucket(1, -4, -2, 1),
                        new Bucket(Integer.MIN_VALUE, 0, 0, 1),
                        new Bucket(-1, 0.5, 1, 1),
                        new Bucket(0, 1, 2, 1));
        assertThat(histogram.overflow()).isOne();
        assertThat(histogram.sum()).isZero();
        assertThat(histogram.max()).isEqualTo(2);
    }

    @Test
    void theZeroBucketCutsItsNeighboursShort() {
        assertThat(Counted.of(Bins.exponential(0).zeroThreshold(3), -3.5, -3, 3, 3.5)
                        .buckets())
                .containsExactly(
                        new Bucket(1, -4, -3, 1), new Bucket(Integer.MIN_VALUE, -3, 3, 2), new Bucket(1, 3, 4, 1));
    }

    @Test
    void upperBoundsHoldTheInfinitiesButTheMeanDoesNot() {
        Histogram histogram = Counted.of(Bins.upperBounds(1, 2), NEGATIVE_INFINITY, 1, 2, 6, POSITIVE_INFINITY, NaN);

        assertThat(histogram.buckets())
                .containsExactly(
                        new Bucket(0, NEGATIVE_INFINITY, 1, 2),
                        new Bucket(1, 1, 2, 1),
                        new Bucket(2, 2, POSITIVE_INFINITY, 2));
        assertThat(histogram.mean()).isEqualTo(3);
        assertThat(histogram.scale()).isEmpty();
    }

    @Test
    void aLimitOfTwoBucketsStopsAtTheCoarsestScale() {
        Histogram histogram = Counted.of(Bins.exponential().maxBuckets(2), Double.MIN_VALUE, 1, 2);

        assertThat(histogram.scale()).hasValue(-10);
        assertThat(histogram.buckets()).map(Bucket::index).containsExactly(-2, -1, 0);
        assertThat(Histogram.fromBytes(histogram.toBytes())).isEqualTo(histogram);
    }

    @Test
    void estimatesInterpolateWithinABucket() {
        Histogram histogram = Counted.of(Bins.even(0, 100, 2), ZERO_TO_99);

        assertThat(histogram.quantile(0.25)).isCloseTo(24, within(1.0));
        assertThat(histogram.rank(24.5)).isEqualTo(25);
        for (double q : new double[] {-0.1, 1.1, NaN}) {
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> histogram.quantile(q))
                    .withMessageContaining(Double.toString(q));
        }
        assertThatIllegalArgumentException().isThrownBy(() -> histogram.rank(NaN));
    }

    @Test
    void exponentialHistogramsMergeAtTheCoarserScaleAndTheSmallerLimit() {
        Histogram fine = Counted.of(Bins.exponential(10), 1.5, -3, 1e9);

        assertThat(fine.merge(Counted.of(Bins.exponential(2), 5)))
                .isEqualTo(Counted.of(Bins.exponential(2), 1.5, -3, 1e9, 5));
        assertThat(fine.merge(Counted.of(Bins.exponential(), 5)))
                .isEqualTo(Counted.of(Bins.exponential(), 1.5, -3, 1e9, 5));
    }

    @Test
    void unlikeBinsDoNotMerge() {
        List<Bins> unlike = List.of(
                Bins.even(0, 1, 2),
                Bins.even(0, 1, 3),
                Bins.edges(0, 1),
                Bins.upperBounds(0, 1),
                Bins.exponential(),
                Bins.exponential().zeroThreshold(1));
        for (Bins a : unlike) {
            unlike.stream()
                    .filter(b -> a != b)
                    .forEach(b -> assertThatIllegalArgumentException()
                            .isThrownBy(() -> Histogram.empty(a).merge(Histogram.empty(b)))
                            .withMessageContainingAll(a.toString(), b.toString()));
        }
    }

    @Test
    void countsHave64BitsAndNeverWrap() {
        Histogram doubled = Counted.of(Bins.exponential(), 1);
        for (int i = 0; i < 62; i++) {
            doubled = doubled.merge(doubled);
        }
        Histogram full = doubled;

        assertThat(Histogram.fromBytes(full.toBytes()).counts()).containsExactly(1L << 62);
        assertThatThrownBy(() -> full.merge(full)).isInstanceOf(ArithmeticException.class);
    }

    @Test
    void printsItsSummaryAndNonEmptyBuckets() {
        assertThat(Counted.of(Bins.even(0, 8, 4), 1, 1, 7, 11, NaN))
                .hasToString("Histogram[even(0.0, 8.0, 4), total=5, overflow=1, nan=1, min=1.0, mean=5.0, max=11.0,"
                        + " buckets={0.0..2.0: 2, 6.0..8.0: 1}]");
    }

    @Test
    void keysKeepTheirOrderAndTheirLimitThroughMerges() {
        Bins bins = Bins.exponential();
        KeyedHistograms<String> first =
                Counted.keyed(bins, 2, entry("z", 1.0), entry("a", 2.0), entry("m", 3.0), entry("z", 4.0));
        KeyedHistograms<String> second = Counted.keyed(bins, 9, entry("b", 5.0), entry("c", 6.0), entry("a", 7.0));

        KeyedHistograms<String> merged = first.merge(second, 3);

        assertThat(merged.byKey())
                .isUnmodifiable()
                .containsExactly(
                        entry("z", Counted.of(bins, 1, 4)),
                        entry("a", Counted.of(bins, 2, 7)),
                        entry("b", Counted.of(bins, 5)));
        assertThat(merged.other()).isEqualTo(Counted.of(bins, 3, 6));
        assertThat(first.merge(second, 1).other()).isEqualTo(Counted.of(bins, 2, 3, 5, 6, 7));
        assertThat(KeyedHistograms.<String>empty(bins).merge(first, 2)).isEqualTo(first);
        assertThatIllegalArgumentException().isThrownBy(() -> first.merge(second, 0));
    }
}
