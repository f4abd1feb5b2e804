package io.gpuflux.scheduler.internal.math;

import static io.gpuflux.scheduler.internal.math.Cases.when;

import io.gpuflux.scheduler.internal.expr.Type;

/** Sine, cosine and tangent, by the addition formulas for a {@link ReducedAngle}. Floats are computed in doubles. */
enum Trigonometry {
    SIN,
    COS,
    TAN;

    // All in r^2, for |r| <= pi/4. These two are (sin r - r) / r^3.
    private static final double[] FLOAT_SINE = {-0x1.555545268fe08p-3, 0x1.11073ac5e407fp-7, -0x1.9943c34602995p-13};
    private static final double[] DOUBLE_SINE = {
        -0x1.5555555555549p-3,
        0x1.111111110f8a4p-7,
        -0x1.a01a019c15b31p-13,
        0x1.71de357aab183p-19,
        -0x1.ae5e68385bef8p-26,
        0x1.5d93834e5af43p-33
    };
    // cos r.
    private static final double[] FLOAT_COSINE = {
        1, -0x1.ffffffcb827abp-2, 0x1.55553c78711dep-5, -0x1.6c07f15932caap-10, 0x1.99169b7c7e1a0p-16
    };
    // (cos r - 1 + r^2 / 2) / r^4.
    private static final double[] DOUBLE_COSINE = {
        0x1.555555555554cp-5,
        -0x1.6c16c16c1521dp-10,
        0x1.a01a019cbf0e7p-16,
        -0x1.27e4f812673adp-22,
        0x1.1ee9f112cb36dp-29,
        -0x1.8fb10bb15cc84p-37
    };

    Guarded fast(Term x) {
        return new Guarded(of(ReducedAngle.ofSmall(x), x.type()), ReducedAngle.guardSmall(x));
    }

    Term rare(Term x) {
        return when(x.isFinite(), of(ReducedAngle.ofLarge(x), x.type())).otherwise(x.constant(Double.NaN));
    }

    private Term of(ReducedAngle angle, Type type) {
        Turn turn = Turn.of(angle.q());
        if (type == Type.FLOAT) {
            Term r = angle.r().rounded();
            Term z = r.squared();
            return of(turn, z.polynomial(FLOAT_SINE).times(z).plus(1).times(r), z.polynomial(FLOAT_COSINE))
                    .to(type);
        }
        Term r = angle.r().high();
        Term excess = angle.r().excess();
        Term z = r.squared();
        Pair parabola = Pair.difference(r.constant(1), z.times(0.5));
        Pair sine = new Pair(
                r, excess.times(parabola.high()).minus(z.polynomial(DOUBLE_SINE).times(z.times(r))));
        Term cosineTail = z.polynomial(DOUBLE_COSINE).times(z.squared()).plus(excess.times(r));
        Pair cosine = new Pair(parabola.high(), parabola.excess().minus(cosineTail));
        if (this != TAN) {
            return of(turn, sine.rounded(), cosine.rounded());
        }
        // A quotient of the rounded sine and cosine would be off by up to 3 ulps.
        return new Pair(turn.sine(sine.high(), cosine.high()), turn.sine(sine.excess(), cosine.excess()))
                .over(new Pair(turn.cosine(sine.high(), cosine.high()), turn.cosine(sine.excess(), cosine.excess())));
    }

    private Term of(Turn turn, Term sine, Term cosine) {
        return switch (this) {
            case SIN -> turn.sine(sine, cosine);
            case COS -> turn.cosine(sine, cosine);
            case TAN -> turn.sine(sine, cosine).over(turn.cosine(sine, cosine));
        };
    }

    /** A turn by whole right angles. Each factor is 0, 1 or -1, so the products are exact, and cheaper than selects. */
    private record Turn(Term cos, Term negatedSin) {
        static Turn of(Term rightAngles) {
            Term back = rightAngles.roundedTo(4).minus(rightAngles);
            return new Turn(back.abs().subtractedFrom(1), back.times(back.abs().subtractedFrom(2)));
        }

        Term sine(Term sine, Term cosine) {
            return sine.times(cos).minus(cosine.times(negatedSin));
        }

        Term cosine(Term sine, Term cosine) {
            return cosine.times(cos).plus(sine.times(negatedSin));
        }
    }
}
