package io.gpuflux.scheduler.internal.math;

import static io.gpuflux.scheduler.internal.math.Cases.when;

import java.util.stream.IntStream;

/** The exponential and the hyperbolic functions, all from a {@link ReducedExponent}. */
final class Exponentials {
    private Exponentials() {}

    static Guarded exp(Term x) {
        ReducedExponent reduced = ReducedExponent.of(x);
        return new Guarded(reduced.expm1().rounded().plus(1).times(reduced.power()), reduced.guard());
    }

    static Term rareExp(Term x) {
        return when(x.isNaN(), x).otherwise(withinLimits(x, scaledExp(x, 0)));
    }

    /** Returns a value of about {@code exp(x)}, unless that is so far out of range that it is infinity or zero. */
    static Term withinLimits(Term x, Term value) {
        return when(x.isBelow(x.format().pick(-105, -746)), x.constant(0))
                .orWhen(x.isAbove(x.format().pick(90, 711)), Double.POSITIVE_INFINITY)
                .otherwise(value);
    }

    private static Term scaledExp(Term x, int doublings) {
        ReducedExponent reduced = ReducedExponent.of(x, doublings);
        return reduced.scale(reduced.expm1().rounded().plus(1));
    }

    /** {@code 2^k exp(r) - 1 = (2^k - 1) + 2^k expm1(r)}, whose large terms cancel before the small one is added. */
    static Guarded expm1(Term x) {
        ReducedExponent reduced = ReducedExponent.of(x);
        Pair scaled = reduced.expm1().times(reduced.power());
        Term value = scaled.high().minus(reduced.power().subtractedFrom(1)).minus(scaled.excess());
        return new Guarded(value, reduced.guard());
    }

    static Term rareExpm1(Term x) {
        return when(x.isNegative(), x.constant(-1)).otherwise(rareExp(x));
    }

    static Guarded sinh(Term x) {
        Hyperbola h = Hyperbola.of(x);
        Term sum = h.up.plus(h.down);
        Term difference = h.down.minus(h.up);
        Term small = sum.times(h.sinh.excess()).plus(difference.times(h.coshMinusOne));
        return new Guarded(sum.times(h.sinh.high()).minus(small).minus(difference), h.guard);
    }

    static Term rareSinh(Term x) {
        return rareCosh(x).times(x.sign());
    }

    static Guarded cosh(Term x) {
        Hyperbola h = Hyperbola.of(x.abs());
        Pair odd = h.sinh.times(h.up.minus(h.down));
        Term small = h.up.plus(h.down).times(h.coshMinusOne).minus(odd.excess());
        return new Guarded(odd.high().plus(small).plus(h.down).plus(h.up), h.guard);
    }

    static Term rareCosh(Term x) {
        return when(x.isNaN(), x).otherwise(withinLimits(x.abs(), scaledExp(x.abs(), -1)));
    }

    /** {@code tanh |x| = u / (2 - u)}, where {@code u = -expm1(-2 |x|)}. */
    static Term tanh(Term x) {
        // By 20, the result has long been 1.
        ReducedExponent reduced = ReducedExponent.of(x.abs().min(20).times(-2));
        Term power = reduced.power();
        Pair u = Pair.difference(
                power.subtractedFrom(1), reduced.expm1().rounded().times(power));
        Term rough = u.high().over(u.high().subtractedFrom(2));
        // Three roundings would add up to over 2 ulps, so the remainder is divided too: 1 / (2 - u) = (1 + tanh) / 2.
        Term onePlus = rough.plus(1);
        Term remainder = u.high()
                .minus(rough.times(2))
                .plus(u.high().times(rough))
                .minus(u.excess().times(onePlus));
        return rough.plus(remainder.times(onePlus.times(0.5))).times(x.sign());
    }

    /**
     * The parts of the addition formulas for {@code x = k ln 2 + r}, which need no division.
     *
     * @param up {@code 2^k / 2}
     * @param down {@code 2^-k / 2}
     * @param sinh {@code sinh r}
     * @param coshMinusOne {@code cosh r - 1}
     */
    private record Hyperbola(Term up, Term down, Pair sinh, Term coshMinusOne, Term guard) {
        static Hyperbola of(Term x) {
            Format format = x.format();
            ReducedExponent reduced = ReducedExponent.of(x, -1);
            Term r = reduced.r().rounded();
            Term z = r.squared();
            double[] tail = ReducedExponent.tail(format);
            Term odd = z.polynomial(everyOther(tail, 1)).times(z.times(r));
            return new Hyperbola(
                    reduced.power(),
                    reduced.powerBits().subtractedFrom(2 * format.bits(0.5)).real(),
                    new Pair(reduced.r().high(), reduced.r().excess().minus(odd)),
                    z.polynomial(everyOther(tail, 0)).times(z),
                    reduced.guard(1 - format.bias, format.bias - 3));
        }

        private static double[] everyOther(double[] values, int first) {
            return IntStream.iterate(first, i -> i < values.length, i -> i + 2)
                    .mapToDouble(i -> values[i])
                    .toArray();
        }
    }
}
