package io.gpuflux.scheduler.internal.bins;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.gpuflux.scheduler.internal.expr.Type;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class ExponentialBinningTest {
    private final Random random = new Random(3);

    static IntStream scales() {
        return IntStream.rangeClosed(-10, 10);
    }

    @Test
    void everyStoredBoundaryIsTheExactOneRoundedDown() {
        for (int j = 0; j < 1024; j++) {
            BigInteger boundary = BigInteger.valueOf(Octave.boundary(j, 10, 62));
            // A number is at least 2^e just when it has more than e bits.
            assertThat(boundary.pow(1024).bitLength()).isEqualTo(62 * 1024 + Math.max(j, 1));
            assertThat(boundary.add(BigInteger.ONE).pow(1024).bitLength()).isEqualTo(62 * 1024 + j + 1);
        }
    }

    @ParameterizedTest
    @MethodSource("scales")
    void bothSidesOfEveryBoundaryInAnOctaveAreRight(int scale) {
        Binning binning = new ExponentialBinning(scale, 0);
        int fine = Math.max(scale, 0);
        for (int j = 0; j < 1 << fine; j++) {
            for (int side = 0; side <= 1; side++) {
                int index = j - 1 + side;
                long significand = Octave.boundary(j, fine, 52) + side;
                assertThat(Sample.of(significand * 0x1p-52).code(binning))
                        .isEqualTo(code(index >> (fine - scale), scale));
                assertThat(new Sample(Type.LONG, -Octave.boundary(j, fine, 62) - side).code(binning))
                        .isEqualTo(code(((62 << fine) + index) >> (fine - scale), scale) + 1);
            }
        }
    }

    @ParameterizedTest
    @MethodSource("scales")
    void everyTypeMatchesBigIntegers(int scale) {
        List<Sample> samples = Sample.awkward(random);
        for (int i = 0; i < 24; i++) {
            double octave =
                    i % 3 == 0 ? random.nextDouble(-1076, -1020) : random.nextDouble(-1, 1) * (i % 3 == 1 ? 64 : 1024);
            double boundary = ExponentialBinning.boundary((int) Math.scalb(octave, scale), scale);
            samples.addAll(Sample.around(random.nextBoolean() ? boundary : -boundary));
        }
        verify(scale, 0, samples);
    }

    @ParameterizedTest
    @ValueSource(doubles = {Double.MIN_VALUE, 1e-9, 1, 2.5, 0x1p60, 0x1p63, 1e300})
    void theZeroBucketIncludesItsThreshold(double threshold) {
        List<Sample> samples = Sample.awkward(random);
        samples.addAll(Sample.around(threshold));
        samples.addAll(Sample.around(-threshold));
        verify(3, threshold, samples);
    }

    @Test
    void aPowerOfTwoEndsItsBucket() {
        Binning binning = new ExponentialBinning(3, 0);
        assertThat(List.of(Math.nextDown(256.0), 256.0, Math.nextUp(256.0)))
                .map(value -> Sample.of(value).code(binning))
                .containsExactly(code(63, 3), code(63, 3), code(64, 3));
    }

    @Test
    void aNewScaleOrThresholdNeedsNoNewCode() {
        for (Type type : Sample.TYPES) {
            assertThat(new ExponentialBinning(-7, 0).code(type).nodes())
                    .isEqualTo(new ExponentialBinning(10, 0.5).code(type).nodes());
        }
    }

    @Test
    void matchesThePublishedIndexes() throws IOException {
        Path file = Path.of(System.getProperty("gpuflux.data", ""), "expected", "exponential-index.tsv");
        assumeTrue(Files.exists(file), "no real data");
        List<String[]> rows = Files.readAllLines(file).stream()
                .skip(1)
                .map(line -> line.split("\t"))
                .toList();

        assertThat(rows).isNotEmpty().allSatisfy(row -> {
            int scale = Integer.parseInt(row[0]);
            assertThat(Sample.of(Double.parseDouble(row[1])).code(new ExponentialBinning(scale, 0)))
                    .isEqualTo(code(Integer.parseInt(row[2]), scale));
        });
    }

    private static void verify(int scale, double threshold, List<Sample> samples) {
        Binning binning = new ExponentialBinning(scale, threshold);
        for (Sample sample : samples) {
            int expected;
            if (!sample.isFinite()) {
                expected = sample.nonFiniteCode();
            } else if (sample.compareWith(-threshold) >= 0 && sample.compareWith(threshold) <= 0) {
                expected = Binning.ZERO;
            } else {
                int index = exactIndex(sample, scale);
                expected = code(index, scale) + (sample.rounded() < 0 ? 1 : 0);
                assertThat(expected).isBetween(Binning.FIRST_BUCKET, binning.codeLimit() - 1);
                if (sample.type() != Type.LONG) {
                    assertThat(Math.abs(sample.rounded()))
                            .isGreaterThan(ExponentialBinning.boundary(index, scale))
                            .isLessThanOrEqualTo(ExponentialBinning.boundary(index + 1, scale));
                }
            }
            assertThat(sample.code(binning)).as(sample::toString).isEqualTo(expected);
        }
    }

    /** Returns ceil(log2(|x|^(2^scale))) - 1, from the length of the power in bits. */
    private static int exactIndex(Sample sample, int scale) {
        int exponent = sample.type().isFloating() ? Math.getExponent(sample.rounded()) - 52 : 0;
        long integer = sample.type().isFloating() ? (long) Math.scalb(sample.rounded(), -exponent) : sample.bits();
        int fine = Math.max(scale, 0);
        BigInteger power = BigInteger.valueOf(integer).abs().pow(1 << fine);
        return (power.subtract(BigInteger.ONE).bitLength() - 1 + (exponent << fine)) >> (fine - scale);
    }

    private static int code(int index, int scale) {
        return ExponentialBinning.origin(scale) + 2 * index;
    }
}
