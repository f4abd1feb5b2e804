package io.gpuflux.internal.histogram;

import static io.gpuflux.scheduler.internal.bins.Binning.DROPPED;
import static io.gpuflux.scheduler.internal.bins.Binning.FIRST_BUCKET;
import static org.assertj.core.api.Assertions.assertThat;

import io.gpuflux.histogram.Allocation;
import io.gpuflux.histogram.Bins;
import io.gpuflux.histogram.Counted;
import io.gpuflux.histogram.Histogram;
import io.gpuflux.scheduler.internal.bins.Tally;
import io.gpuflux.scheduler.internal.expr.Element;
import java.util.Arrays;
import java.util.DoubleSummaryStatistics;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.IntUnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;

class AccumulatorTest {
    private static final Bins HUGE = Bins.even(0, 1, 1 << 24);

    private final Random random = new Random(5);

    @ParameterizedTest
    @FieldSource("io.gpuflux.histogram.Counted#LAYOUTS")
    void batchingAndSnapshotsChangeNothing(Bins bins) {
        for (int round = 0; round < 10; round++) {
            // Quarters add up exactly, so that even the sums are equal.
            double[] samples = random.doubles(600)
                    .map(x -> x < 0.02 ? Double.NaN : x < 0.04 ? 1 / 0.0 : Math.rint(Math.tan(7 * x) * 40) / 4)
                    .toArray();
            int[] codes = Counted.codes(bins, Element.DOUBLE, samples);
            Accumulator accumulator = Accumulator.of(bins);
            for (int to = samples.length; to > 0; ) {
                int from = Math.max(0, to - random.nextInt(150));
                if (random.nextBoolean()) {
                    accumulator.add(codes, samples, from, to);
                } else {
                    accumulator.add(tally(Arrays.copyOfRange(codes, from, to), Arrays.copyOfRange(samples, from, to)));
                }
                assertThat(accumulator.snapshot())
                        .isEqualTo(Counted.of(bins, Arrays.copyOfRange(samples, from, samples.length)));
                to = from;
            }
        }
    }

    @Test
    void countsAreRightHoweverTheBucketsAreSpread() {
        List<IntUnaryOperator> spreads = List.of(
                i -> random.nextInt(1 << 24),
                i -> random.nextInt(5000),
                i -> i,
                i -> (1 << 24) - 1 - 9 * i,
                i -> random.nextInt(64) << 18,
                i -> i % 50 == 0 ? random.nextInt(1 << 24) : 70_000 + (int) (300 * random.nextGaussian()),
                i -> i / 5000 * 1_000_000 + random.nextInt(2000));
        for (IntUnaryOperator spread : spreads) {
            Accumulator accumulator = Accumulator.of(HUGE);
            Map<Integer, Long> expected = new TreeMap<>();
            for (int i = 0; i < 30_000; i++) {
                int index = spread.applyAsInt(i);
                accumulator.add(FIRST_BUCKET + index, 0.5);
                expected.merge(index, 1L, Long::sum);
            }
            Counts.Builder counts = new Counts.Builder(expected.size());
            expected.forEach(counts::add);
            assertThat(((FixedSnapshot) accumulator.snapshot()).finiteCounts).isEqualTo(counts.build());
        }
    }

    @Test
    void countsOutgrowFloatsAndInts() {
        Accumulator accumulator = Accumulator.of(Bins.even(0, 1, 1));
        for (int count : new int[] {16_777_217, Integer.MAX_VALUE, Integer.MAX_VALUE}) {
            accumulator.add(new Tally(new int[FIRST_BUCKET], FIRST_BUCKET, new int[] {count}, 0, 0, 0));
        }
        assertThat(accumulator.snapshot().counts()).containsExactly(16_777_217 + 2L * Integer.MAX_VALUE);
    }

    @Test
    void droppedSamplesLeaveNoTrace() {
        Bins bins = Bins.exponential();
        Accumulator accumulator = Accumulator.of(bins);
        accumulator.add(DROPPED, 5);
        accumulator.add(tally(new int[] {DROPPED}, new double[] {Double.NaN}));

        assertThat(accumulator.isEmpty()).isTrue();
        assertThat(accumulator.snapshot()).isEqualTo(Histogram.empty(bins));
    }

    @Test
    void memoryFollowsTheBucketsInUse() {
        Bins fine = Bins.exponential(10);
        verifyMemory(fine, Counted.codes(fine, Element.DOUBLE, new double[] {1e-300, 1e300, -1e-300, -1e300}));
        verifyMemory(HUGE, new int[] {FIRST_BUCKET, FIRST_BUCKET + (1 << 23), FIRST_BUCKET + (1 << 24) - 1});
    }

    @Test
    void aSeriesOfFewBucketsIsSmallUnderAnyLayout() {
        for (int size : new int[] {16, 256, 257, 4096}) {
            Bins bins = Bins.even(0, 1, size);
            int[] counts = new int[size];
            counts[size - 1] = 1;
            Tally sparse = new Tally(new int[FIRST_BUCKET], FIRST_BUCKET, counts, 1, 1, 1);
            KeyedAccumulator<Integer, Accumulator> keyed =
                    new KeyedAccumulator<>(2000, grown -> Accumulator.of(bins, grown));
            long allocated = Allocation.bytesOf(() -> {
                for (int key = 0; key < 2000; key++) {
                    keyed.forKey(key).add(FIRST_BUCKET, 0);
                    keyed.forKey(key).add(sparse);
                }
            });
            assertThat(allocated / 2000).isLessThan(600);
            assertThat(keyed.bytes()).isBetween(allocated * 3 / 4, allocated * 5 / 4);
        }
    }

    private static void verifyMemory(Bins bins, int[] codes) {
        int keys = 2000;
        KeyedAccumulator<Integer, Accumulator> keyed =
                new KeyedAccumulator<>(keys, grown -> Accumulator.of(bins, grown));
        long allocated = Allocation.bytesOf(() -> {
            for (int key = 0; key < keys; key++) {
                Accumulator accumulator = keyed.forKey(key);
                for (int i = 0; i < 100; i++) {
                    accumulator.add(codes[i % codes.length], 1);
                }
            }
            assertThat(keyed.byKey().values().stream()
                            .map(Accumulator::snapshot)
                            .toList())
                    .hasSize(keys);
        });
        assertThat(allocated / keys).isLessThan(8192);
    }

    private static Tally tally(int[] codes, double[] values) {
        IntSummaryStatistics range =
                Arrays.stream(codes).filter(code -> code >= FIRST_BUCKET).summaryStatistics();
        int[] special = new int[FIRST_BUCKET];
        int[] counts = new int[range.getCount() == 0 ? 0 : range.getMax() - range.getMin() + 1];
        for (int code : codes) {
            if (code < FIRST_BUCKET) {
                special[code]++;
            } else {
                counts[code - range.getMin()]++;
            }
        }
        DoubleSummaryStatistics finite =
                Arrays.stream(values).filter(Double::isFinite).summaryStatistics();
        return new Tally(special, range.getMin(), counts, finite.getSum(), finite.getMin(), finite.getMax());
    }
}
