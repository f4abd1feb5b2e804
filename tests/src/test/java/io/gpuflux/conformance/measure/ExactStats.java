package io.gpuflux.conformance.measure;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.gpuflux.measure.Stats;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.Arrays;

/** Holds {@link Stats} to arithmetic without rounding. */
public final class ExactStats {
    private static final double TOLERANCE = 1e-10;

    private ExactStats() {}

    public static void check(String label, Stats actual, double... values) {
        double[] finite = Arrays.stream(values).filter(Double::isFinite).toArray();
        assertThat(actual.count()).as(label).isEqualTo(finite.length);
        assertThat(actual.nonFinite()).as(label).isEqualTo(values.length - finite.length);
        assertThat((Object) actual.min())
                .as(label)
                .isEqualTo(Arrays.stream(finite).min().orElse(Double.NaN));
        assertThat((Object) actual.max())
                .as(label)
                .isEqualTo(Arrays.stream(finite).max().orElse(Double.NaN));
        if (finite.length == 0) {
            assertThat(actual.sum()).as(label).isZero();
            assertThat(new Double[] {actual.mean(), actual.variance(), actual.stddev(), actual.rms()})
                    .as(label)
                    .containsOnly(Double.NaN);
            return;
        }
        BigDecimal count = BigDecimal.valueOf(finite.length);
        BigDecimal sum = BigDecimal.ZERO;
        BigDecimal squares = BigDecimal.ZERO;
        for (double value : finite) {
            sum = sum.add(new BigDecimal(value));
            squares = squares.add(new BigDecimal(value).pow(2));
        }
        double variance = quotient(squares.multiply(count).subtract(sum.pow(2)), count.pow(2));
        double rms = Math.sqrt(quotient(squares, count));
        assertThat(actual.sum()).as(label).isCloseTo(sum.doubleValue(), within(TOLERANCE * rms * finite.length));
        double meanError = Math.ulp(rms) * 4 + Math.sqrt(variance) * TOLERANCE;
        assertThat(actual.mean()).as(label).isCloseTo(quotient(sum, count), within(meanError));
        assertThat(actual.variance()).as(label).isCloseTo(variance, within(TOLERANCE * variance));
        assertThat(actual.stddev()).as(label).isCloseTo(Math.sqrt(variance), within(TOLERANCE * Math.sqrt(variance)));
        assertThat(actual.rms()).as(label).isCloseTo(rms, within(TOLERANCE * rms));
    }

    private static double quotient(BigDecimal dividend, BigDecimal divisor) {
        return dividend.divide(divisor, MathContext.DECIMAL128).doubleValue();
    }
}
