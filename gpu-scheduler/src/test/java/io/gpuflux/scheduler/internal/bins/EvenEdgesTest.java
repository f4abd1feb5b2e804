package io.gpuflux.scheduler.internal.bins;

import static org.assertj.core.api.Assertions.assertThat;

import java.math.BigDecimal;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class EvenEdgesTest {
    private static final BigDecimal HALF = new BigDecimal("0.5");

    private final Random random = new Random(1);

    @ParameterizedTest
    @CsvSource({
        "0, 100, 100",
        "-1, 1, 10",
        "0.1, 0.7, 16777216",
        "-0.3, 0.7, 1000",
        "-1.7976931348623157e308, 1.7976931348623157e308, 7",
        "0, 4.9e-324, 4",
        "-2.5e-323, 1e-322, 50",
        "1e-310, 3e-308, 999",
        "1, 1.0000000000000002, 16",
        // Every other edge is a tie.
        "0x1p53, 0x1.00000008p53, 16777216",
        // Ties that only the sign of a far smaller limit breaks.
        "4.9e-324, 0x1.0000000000001p0, 4",
        "-4.9e-324, 0x1.0000000000001p0, 4",
        "-0x1.0000000000003p900, 1e-300, 8",
    })
    void eachEdgeIsTheNearestDouble(double lower, double upper, int bins) {
        verify(lower, upper, bins, 200);
    }

    @Test
    void limitsMayLieAnyDistanceApart() {
        for (int round = 0; round < 3000; round++) {
            int exponent = round % 10 == 0 ? random.nextInt(-1074, 1023) : random.nextInt(-40, 40);
            double a = number(exponent);
            double b = number(exponent - (random.nextBoolean() ? random.nextInt(3) : random.nextInt(200)));
            int bins = random.nextBoolean() ? 1 << random.nextInt(25) : random.nextInt(1, 2 << random.nextInt(24));
            if (a != b) {
                verify(Math.min(a, b), Math.max(a, b), bins, 4);
            }
        }
    }

    /** Short significands make ties likely. */
    private double number(int exponent) {
        int bits = random.nextBoolean() ? 52 : random.nextInt(53);
        double significand = 1 + Math.scalb((double) (random.nextLong() >>> 12 >>> (52 - bits)), -bits);
        return Math.scalb(random.nextBoolean() ? significand : -significand, exponent);
    }

    private void verify(double lower, double upper, int bins, int tries) {
        EvenEdges edges = new EvenEdges(lower, upper, bins);
        assertThat(edges.edge(0)).isEqualTo(lower);
        assertThat(edges.edge(bins)).isEqualTo(upper);
        long nearZero = Math.round(lower / 2 / (lower / 2 - upper / 2) * bins);
        for (int attempt = 0; attempt < tries && bins > 1; attempt++) {
            int i = attempt == 0 ? (int) Math.max(1, Math.min(bins - 1, nearZero)) : random.nextInt(1, bins);
            BigDecimal exactTimesBins = new BigDecimal(lower)
                    .multiply(BigDecimal.valueOf(bins - i))
                    .add(new BigDecimal(upper).multiply(BigDecimal.valueOf(i)));
            double edge = edges.edge(i);
            int overLow = exactTimesBins.compareTo(midpointTimes(edge, Math.nextDown(edge), bins));
            int underHigh = midpointTimes(edge, Math.nextUp(edge), bins).compareTo(exactTimesBins);
            boolean even = (Double.doubleToRawLongBits(edge) & 1) == 0;
            assertThat(Math.min(overLow, underHigh))
                    .as("edge %d of %d over [%a, %a) is %a", i, bins, lower, upper, edge)
                    .isGreaterThanOrEqualTo(even ? 0 : 1);
        }
    }

    private static BigDecimal midpointTimes(double a, double b, int factor) {
        return new BigDecimal(a).add(new BigDecimal(b)).multiply(HALF).multiply(BigDecimal.valueOf(factor));
    }
}
