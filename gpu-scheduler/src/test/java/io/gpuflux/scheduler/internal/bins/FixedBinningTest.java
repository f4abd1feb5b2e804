package io.gpuflux.scheduler.internal.bins;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuflux.scheduler.internal.expr.Node;
import io.gpuflux.scheduler.internal.expr.Type;
import java.util.List;
import java.util.Random;
import java.util.function.IntToDoubleFunction;
import java.util.stream.DoubleStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FixedBinningTest {
    private final Random random = new Random(2);

    @ParameterizedTest
    @CsvSource({
        "0, 1, 1, true",
        "0, 100, 100, true",
        "-1, 1, 10, true",
        "-5, 0, 5, true",
        "-1.5e9, 1.5e9, 100, true",
        "-0.1, 0.7, 16777216, true",
        "-0x1p63, 0x1p63, 12, true",
        "0x1p62, 0x1.00000000001p62, 50, true",
        "-0x1.00000000001p62, -0x1p62, 50, true",
        "-1.7e308, 1.7e308, 9, false",
        "0, 1e-320, 30, false",
        "1, 1.000000000000001, 40, false",
    })
    void evenBinsAreExactAndSearchOnlyWhereTheyMust(double lower, double upper, int bins, boolean oneLookup) {
        Binning binning = verifyEven(lower, upper, bins);

        long lookups = binning.code(Type.DOUBLE).nodes().stream()
                .filter(Node.Lookup.class::isInstance)
                .count();
        assertThat(lookups == 1).isEqualTo(oneLookup);
    }

    @Test
    void evenBinsAreExactForAnyRange() {
        for (int round = 0; round < 150; round++) {
            double lower = number();
            int bins = random.nextInt(1, 40);
            // Bins about one double wide are where the estimate begins to fail.
            double width = round % 2 == 0 ? Math.abs(number()) : Math.ulp(lower) * bins * random.nextDouble(0.5, 3);
            verifyEven(lower, Math.max(lower + width, Math.nextUp(lower)), bins);
        }
    }

    @Test
    void listedEdgesAndBoundsAreExactAtEveryLength() {
        for (int length = 0; length <= 70; length++) {
            double[] listed = DoubleStream.concat(DoubleStream.of(0, 0x1p63), DoubleStream.generate(this::number))
                    .distinct()
                    .limit(length)
                    .sorted()
                    .toArray();
            verify(SearchBinning.upperBounds(listed), length, i -> listed[i], true);
            if (length >= 2) {
                verify(SearchBinning.halfOpen(listed), length, i -> listed[i], false);
            }
        }
    }

    @Test
    void outerEdgesMayBeInfinite() {
        double[] edges = {Double.NEGATIVE_INFINITY, 0, Double.POSITIVE_INFINITY};
        verify(SearchBinning.halfOpen(edges), edges.length, i -> edges[i], false);
    }

    @Test
    void newNumbersNeedNoNewCode() {
        for (Type type : Sample.TYPES) {
            Binning even = new EvenBinning(new EvenEdges(0, 1, 1));
            assertThat(even.code(type)).isSameAs(even.code(type));
            assertThat(even.code(type).nodes())
                    .isEqualTo(new EvenBinning(new EvenEdges(-7, 1e9, 5000))
                            .code(type)
                            .nodes());
            assertThat(SearchBinning.halfOpen(new double[] {0, 1, 2, 3})
                            .code(type)
                            .nodes())
                    .isEqualTo(SearchBinning.halfOpen(new double[] {-9, 1, 5, 6, 7, 8, 90})
                            .code(type)
                            .nodes());
        }
    }

    private double number() {
        return Math.scalb(random.nextDouble(-1, 1), random.nextBoolean() ? random.nextInt(66) : random.nextInt(-9, 9));
    }

    private Binning verifyEven(double lower, double upper, int bins) {
        EvenEdges edges = new EvenEdges(lower, upper, bins);
        Binning binning = new EvenBinning(edges);
        verify(binning, bins + 1, edges::edge, false);
        return binning;
    }

    private void verify(Binning binning, int edges, IntToDoubleFunction edge, boolean upperInclusive) {
        List<Sample> samples = Sample.awkward(random);
        for (int i = 0; i < Math.min(edges, 200); i++) {
            int chosen = edges <= 200 ? i : i < 2 ? i * (edges - 1) : random.nextInt(edges);
            double at = edge.applyAsDouble(chosen);
            samples.addAll(Sample.around(at));
            samples.add(Sample.of(at / 2 + edge.applyAsDouble(Math.max(0, chosen - 1)) / 2));
        }
        assertThat(binning.codeLimit()).isEqualTo(Binning.FIRST_BUCKET + edges + (upperInclusive ? 1 : -1));
        for (Sample sample : samples) {
            int expected = sample.isFinite() ? expected(sample, edges, edge, upperInclusive) : sample.nonFiniteCode();
            assertThat(sample.code(binning)).as(sample::toString).isEqualTo(expected);
        }
    }

    private static int expected(Sample sample, int edges, IntToDoubleFunction edge, boolean upperInclusive) {
        int passed = 0;
        for (int notPassed = edges; passed < notPassed; ) {
            int middle = (passed + notPassed) >>> 1;
            if (sample.compareWith(edge.applyAsDouble(middle)) >= (upperInclusive ? 1 : 0)) {
                passed = middle + 1;
            } else {
                notPassed = middle;
            }
        }
        if (upperInclusive) {
            return Binning.FIRST_BUCKET + passed;
        }
        return passed == 0 ? Binning.UNDERFLOW : passed == edges ? Binning.OVERFLOW : Binning.FIRST_BUCKET + passed - 1;
    }
}
