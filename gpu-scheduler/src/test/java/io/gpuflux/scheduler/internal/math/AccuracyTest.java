package io.gpuflux.scheduler.internal.math;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuflux.scheduler.internal.expr.Op;
import io.gpuflux.scheduler.internal.expr.Type;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.Set;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Holds each function to the bound that docs/accuracy.md states, measured from the true value. */
class AccuracyTest {
    private static final int SAMPLES = Integer.getInteger("gpuflux.accuracy.samples", 1 << 10);
    private static final Set<Op> WITHIN_ONE_ULP =
            EnumSet.of(Op.EXP, Op.LOG, Op.LOG10, Op.LOG1P, Op.POW, Op.SIN, Op.COS, Op.CBRT);
    private static final List<Arguments> SPECIAL = Arguments.pairsOf(
            0,
            Double.MIN_VALUE,
            Double.MIN_NORMAL,
            Float.MIN_VALUE,
            Float.MIN_NORMAL,
            0.5,
            1,
            1.5,
            2,
            3,
            0x1p23 + 1,
            0x1p52 + 1,
            0x1p53 + 2,
            Float.MAX_VALUE,
            Double.MAX_VALUE,
            Double.POSITIVE_INFINITY,
            Double.NaN);

    static Stream<Call> calls() {
        return Call.all();
    }

    @ParameterizedTest
    @MethodSource("calls")
    void errorsAreWithinTheStatedBounds(Call call) {
        double greatest = assertAccurate(call, Arguments.random(SAMPLES, new Random(3)).stream());

        System.out.printf(Locale.ROOT, "%s: %.2f ulps%n", call, greatest);
    }

    @ParameterizedTest
    @MethodSource("calls")
    void specialValuesAreNoWorse(Call call) {
        assertAccurate(call, SPECIAL.stream().filter(row -> call.isBinary() || row.b() == 1));
    }

    /** Every fast arm ends at some power of two, or for the exponentials at a multiple of ln 2 / 2. */
    @ParameterizedTest
    @MethodSource("calls")
    void theArmsMeetWithNoGap(Call call) {
        int bias = call.type == Type.FLOAT ? Float.MAX_EXPONENT : Double.MAX_EXPONENT;
        DoubleStream sizes = DoubleStream.concat(
                IntStream.rangeClosed(-bias - 52, bias).mapToDouble(exponent -> Math.scalb(1.4, exponent)),
                IntStream.rangeClosed(4 * (bias - 5), 4 * (bias + 55))
                        .mapToDouble(quarters -> quarters * Math.log(2) / 4));

        assertThat(sizes.flatMap(size -> DoubleStream.of(size, -size)).filter(a -> !isNearJava(call, a)))
                .isEmpty();
    }

    /** This is far quicker than the true value, but may be an ulp off itself. */
    private static boolean isNearJava(Call call, double a) {
        double b = call.op == Op.POW ? 1 : a * 0.7;
        double actual = call.apply(a, b);
        double javas = call.inJava(a, b);
        return Double.compare(actual, javas) == 0 || Math.abs(actual - javas) / ulp(call, javas) <= bound(call) + 1;
    }

    @ParameterizedTest
    @EnumSource(names = {"SIN", "COS", "TAN"})
    void theAnglesNearestToRightAnglesKeepAllTheirBits(Op op) {
        // The nearest of all doubles, the nearest small one, and the multiples on both sides of the fast arm's end.
        DoubleStream doubles = DoubleStream.concat(
                DoubleStream.of(0x1.6ac5b262ca1ffp+849, 0x1.6c6cbc45dc8dep+5),
                IntStream.range(-100, 100).mapToDouble(q -> ((1 << 23) + q) * (Math.PI / 2)));

        assertAccurate(new Call(op, Type.DOUBLE), doubles.mapToObj(a -> new Arguments(a, 1)));
        assertAccurate(
                new Call(op, Type.FLOAT), Stream.of(new Arguments(0x1.f37c8ap+95, 1), new Arguments(0x1.f9cbe2p+7, 1)));
    }

    @Test
    void theReferenceGivesKnownDigits() {
        MathContext digits = new MathContext(25);

        assertThat(TrueValues.of(Op.EXP, 1, 0).round(digits)).isEqualByComparingTo("2.718281828459045235360287");
        assertThat(TrueValues.of(Op.LOG, 2, 0).round(digits)).isEqualByComparingTo("0.6931471805599453094172321");
        assertThat(TrueValues.of(Op.ACOS, -1, 0).round(digits)).isEqualByComparingTo("3.141592653589793238462643");
        assertThat(TrueValues.of(Op.SIN, 1e22, 0).round(digits)).isEqualByComparingTo("-0.8522008497671888017727059");
    }

    /** Returns the greatest error. */
    private static double assertAccurate(Call call, Stream<Arguments> rows) {
        return rows.mapToDouble(row -> {
                    double a = call.rounded(row.a());
                    double b = call.isBinary() ? call.rounded(row.b()) : 1;
                    double error = error(call, a, b);
                    if (error >= bound(call)) {
                        throw new AssertionError("%s: %s, %s is off by %s ulps".formatted(call, a, b, error));
                    }
                    return error;
                })
                .max()
                .orElseThrow();
    }

    private static int bound(Call call) {
        return WITHIN_ONE_ULP.contains(call.op) || (call.op == Op.TAN && call.type == Type.FLOAT) ? 1 : 2;
    }

    /** A wrong sign is infinitely far, and so is any difference from Java at a zero, an infinity or NaN. */
    private static double error(Call call, double a, double b) {
        double actual = call.apply(a, b);
        double javas = call.inJava(a, b);
        if (a == 0 || b == 0 || DoubleStream.of(a, b, actual, javas).anyMatch(x -> !Double.isFinite(x))) {
            return Double.compare(actual, javas) == 0 ? 0 : Double.POSITIVE_INFINITY;
        }
        if (Math.copySign(1, actual) != Math.copySign(1, javas)) {
            return Double.POSITIVE_INFINITY;
        }
        // For a float, Java's double is near enough, and far quicker.
        BigDecimal exact =
                call.type == Type.FLOAT ? new BigDecimal(call.inJavasDoubles(a, b)) : TrueValues.of(call.op, a, b);
        // Just under a power of two, the ulp is the smaller one.
        double nearest = Math.abs(call.rounded(exact.doubleValue()));
        double below = call.type == Type.FLOAT ? Math.nextDown((float) nearest) : Math.nextDown(nearest);
        double ulp = ulp(call, new BigDecimal(nearest).compareTo(exact.abs()) > 0 ? below : nearest);
        return new BigDecimal(actual)
                .subtract(exact, MathContext.DECIMAL64)
                .abs()
                .divide(new BigDecimal(ulp), MathContext.DECIMAL64)
                .doubleValue();
    }

    private static double ulp(Call call, double x) {
        return call.type == Type.FLOAT ? Math.ulp((float) x) : Math.ulp(x);
    }
}
