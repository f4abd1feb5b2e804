package io.gpuflux.scheduler.internal.math;

import static java.math.BigDecimal.ONE;
import static java.math.BigDecimal.ZERO;

import io.gpuflux.scheduler.internal.expr.Op;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.List;

/**
 * The functions to 25 digits or more, sharing nothing with the code under test. The exponential and the sine are Taylor
 * series. An inverse function is one step of Newton's method from StrictMath's result, which doubles its digits.
 */
final class TrueValues {
    private static final MathContext DIGITS = new MathContext(48);
    private static final MathContext DIGITS_OF_PI = new MathContext(400);
    private static final BigDecimal HALF = new BigDecimal("0.5");
    private static final BigDecimal TWO = new BigDecimal(2);
    private static final BigDecimal FAR_OUT_OF_RANGE = new BigDecimal(2000);
    private static final int TERMS = 32;
    private static final List<BigDecimal> INVERSE_FACTORIALS = inverseFactorials();

    /** By Machin's formula. */
    private static final BigDecimal PI =
            arccot(5).multiply(new BigDecimal(16)).subtract(arccot(239).multiply(new BigDecimal(4)));

    private static final BigDecimal LN_10 = log(BigDecimal.TEN);

    private TrueValues() {}

    /** Takes arguments that are finite and not zero, where the result is finite. */
    static BigDecimal of(Op op, double a, double b) {
        BigDecimal x = new BigDecimal(a, DIGITS);
        return switch (op) {
            case EXP -> exp(x);
            case EXPM1 -> expm1(x);
            case SINH -> expm1(x).subtract(expm1(x.negate()), DIGITS).multiply(HALF);
            case COSH -> exp(x).add(exp(x.negate()), DIGITS).multiply(HALF);
            case TANH -> tanh(expm1(x.multiply(TWO)));
            case LOG -> log(x);
            case LOG10 -> log(x).divide(LN_10, DIGITS);
            case LOG1P -> log1p(x);
            case POW -> {
                BigDecimal size = exp(log(new BigDecimal(Math.abs(a))).multiply(new BigDecimal(b, DIGITS)));
                yield a < 0 && b % 2 != 0 ? size.negate() : size;
            }
            case SIN -> sin(new BigDecimal(a));
            case COS -> cos(new BigDecimal(a));
            case TAN -> sin(new BigDecimal(a)).divide(cos(new BigDecimal(a)), DIGITS);
            case ASIN -> angle(x, ONE.subtract(x.multiply(x), DIGITS).sqrt(DIGITS));
            case ACOS -> angle(ONE.subtract(x.multiply(x), DIGITS).sqrt(DIGITS), x);
            case ATAN -> angle(x, ONE);
            case ATAN2 -> angle(x, new BigDecimal(b, DIGITS));
            case CBRT -> {
                BigDecimal guess = new BigDecimal(StrictMath.cbrt(a), DIGITS);
                yield x.divide(guess.pow(2), DIGITS).add(guess.multiply(TWO)).divide(new BigDecimal(3), DIGITS);
            }
            case HYPOT -> x.pow(2).add(new BigDecimal(b, DIGITS).pow(2), DIGITS).sqrt(DIGITS);
            default -> throw new IllegalArgumentException(op + " is not transcendental");
        };
    }

    private static BigDecimal exp(BigDecimal x) {
        return x.signum() < 0 ? ONE.divide(exp(x.negate()), DIGITS) : expm1(x).add(ONE, DIGITS);
    }

    private static BigDecimal expm1(BigDecimal x) {
        BigDecimal kept = x.min(FAR_OUT_OF_RANGE).max(FAR_OUT_OF_RANGE.negate());
        if (kept.abs().compareTo(HALF) > 0) {
            BigDecimal root = expm1(kept.multiply(HALF, DIGITS));
            return root.multiply(root.add(TWO), DIGITS);
        }
        return series(kept, 1).multiply(kept, DIGITS);
    }

    private static BigDecimal tanh(BigDecimal expm1OfTwice) {
        return expm1OfTwice.divide(expm1OfTwice.add(TWO, DIGITS), DIGITS);
    }

    private static BigDecimal log(BigDecimal x) {
        BigDecimal guess = new BigDecimal(StrictMath.log(x.doubleValue()), DIGITS);
        return guess.add(x.multiply(exp(guess.negate()), DIGITS).subtract(ONE), DIGITS);
    }

    private static BigDecimal log1p(BigDecimal x) {
        BigDecimal guess = new BigDecimal(StrictMath.log1p(x.doubleValue()), DIGITS);
        return guess.add(x.subtract(expm1(guess), DIGITS).divide(exp(guess), DIGITS), DIGITS);
    }

    private static BigDecimal sin(BigDecimal x) {
        BigDecimal halfTurns = x.divide(PI, 0, RoundingMode.HALF_EVEN);
        BigDecimal r = x.subtract(halfTurns.multiply(PI)).round(DIGITS);
        BigDecimal sine = series(r.multiply(r, DIGITS).negate(), 2).multiply(r, DIGITS);
        return halfTurns.toBigInteger().testBit(0) ? sine.negate() : sine;
    }

    private static BigDecimal cos(BigDecimal x) {
        return sin(x.add(PI.multiply(HALF)));
    }

    private static BigDecimal angle(BigDecimal y, BigDecimal x) {
        BigDecimal guess = new BigDecimal(StrictMath.atan2(y.doubleValue(), x.doubleValue()), DIGITS);
        BigDecimal sine = sin(guess);
        BigDecimal cosine = cos(guess);
        BigDecimal across = y.multiply(cosine).subtract(x.multiply(sine), DIGITS);
        return guess.add(across.divide(x.multiply(cosine).add(y.multiply(sine), DIGITS), DIGITS), DIGITS);
    }

    /** Returns the sum of {@code x^i / (1 + stride i)!}. */
    private static BigDecimal series(BigDecimal x, int stride) {
        BigDecimal sum = ZERO;
        for (int n = TERMS + 1; n >= 1; n -= stride) {
            sum = sum.multiply(x).add(INVERSE_FACTORIALS.get(n), DIGITS);
        }
        return sum;
    }

    private static List<BigDecimal> inverseFactorials() {
        List<BigDecimal> inverses = new ArrayList<>(List.of(ONE));
        for (int n = 1; n <= TERMS + 1; n++) {
            inverses.add(inverses.get(n - 1).divide(new BigDecimal(n), DIGITS));
        }
        return inverses;
    }

    private static BigDecimal arccot(int x) {
        BigDecimal sum = ZERO;
        for (int n = 2 * DIGITS_OF_PI.getPrecision() + 1; n >= 1; n -= 2) {
            sum = ONE.divide(new BigDecimal(n), DIGITS_OF_PI).subtract(sum.divide(new BigDecimal(x * x), DIGITS_OF_PI));
        }
        return sum.divide(new BigDecimal(x), DIGITS_OF_PI);
    }
}
