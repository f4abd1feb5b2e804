package io.gpuflux.scheduler.internal.device.codegen;

import io.gpuflux.scheduler.internal.expr.Arithmetic;
import io.gpuflux.scheduler.internal.expr.Op;
import io.gpuflux.scheduler.internal.expr.Type;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.function.DoubleBinaryOperator;

/** Each function, with its StrictMath counterpart and how many ulps from that it may be. */
enum Transcendental {
    EXP(1, (a, b) -> StrictMath.exp(a)),
    EXPM1(2, (a, b) -> StrictMath.expm1(a)),
    LOG(1, (a, b) -> StrictMath.log(a)),
    LOG10(2, (a, b) -> StrictMath.log10(a)),
    LOG1P(1, (a, b) -> StrictMath.log1p(a)),
    POW(1, Transcendental::pow),
    SIN(1, (a, b) -> StrictMath.sin(a)),
    COS(1, (a, b) -> StrictMath.cos(a)),
    TAN(2, (a, b) -> StrictMath.tan(a)),
    ASIN(2, (a, b) -> StrictMath.asin(a)),
    ACOS(2, (a, b) -> StrictMath.acos(a)),
    ATAN(2, (a, b) -> StrictMath.atan(a)),
    ATAN2(2, StrictMath::atan2),
    SINH(2, (a, b) -> StrictMath.sinh(a)),
    COSH(2, (a, b) -> StrictMath.cosh(a)),
    TANH(2, (a, b) -> StrictMath.tanh(a)),
    CBRT(2, (a, b) -> StrictMath.cbrt(a)),
    HYPOT(2, StrictMath::hypot);

    private final int bound;
    private final DoubleBinaryOperator reference;

    Transcendental(int bound, DoubleBinaryOperator reference) {
        this.bound = bound;
        this.reference = reference;
    }

    static Transcendental of(Op op) {
        return valueOf(op.name());
    }

    Op op() {
        return Op.valueOf(name());
    }

    boolean isBinary() {
        return this == POW || this == ATAN2 || this == HYPOT;
    }

    int bound(Type type) {
        return type == Type.FLOAT && (this == LOG10 || this == TAN) ? 1 : bound;
    }

    /** Returns the reference's result, rounded to the type. */
    double expected(Type type, double a, double b) {
        return Arithmetic.real(type, Values.of(type, reference.applyAsDouble(a, b)));
    }

    /** Returns the distance from the reference in ulps of the type. A wrong NaN, infinity or sign is infinitely far. */
    double error(Type type, double a, double b, double actual) {
        double expected = expected(type, a, b);
        if (!Double.isFinite(expected) || !Double.isFinite(actual)) {
            return Double.compare(expected, actual) == 0 ? 0 : Double.POSITIVE_INFINITY;
        }
        if (Math.copySign(1, expected) != Math.copySign(1, actual)) {
            return Double.POSITIVE_INFINITY;
        }
        double ulp = type == Type.FLOAT ? Math.ulp((float) expected) : Math.ulp(expected);
        return Math.abs(actual - reference.applyAsDouble(a, b)) / ulp;
    }

    /** StrictMath's pow is off by hundreds of ulps for exponents past 2^31, so there the series are summed instead. */
    private static double pow(double a, double b) {
        double strict = StrictMath.pow(a, b);
        if (Math.abs(b) < 0x1p31 || strict == 0 || !Double.isFinite(strict)) {
            return strict;
        }
        // The result is in range, so |a| is within 2^-21 of 1.
        MathContext digits = MathContext.DECIMAL128;
        BigDecimal below = new BigDecimal(1 - Math.abs(a));
        BigDecimal logarithm = BigDecimal.ZERO;
        for (int n = 1; n <= 5; n++) {
            logarithm = logarithm.subtract(below.pow(n, digits).divide(BigDecimal.valueOf(n), digits));
        }
        int roots = 1 << 20;
        BigDecimal exponent = logarithm.multiply(new BigDecimal(b / roots), digits);
        BigDecimal root = BigDecimal.ONE;
        for (int n = 8; n >= 1; n--) {
            root = BigDecimal.ONE.add(root.multiply(exponent).divide(BigDecimal.valueOf(n), digits));
        }
        return Math.copySign(root.pow(roots, digits).doubleValue(), strict);
    }
}
