package io.gpuflux.scheduler.internal.math;

import java.util.function.UnaryOperator;

/** A definition by cases, of which the first that holds gives the value. */
final class Cases {
    private final UnaryOperator<Term> givenTheRest;

    private Cases(UnaryOperator<Term> givenTheRest) {
        this.givenTheRest = givenTheRest;
    }

    static Cases when(Term condition, Term value) {
        return new Cases(rest -> condition.select(value, rest));
    }

    Cases orWhen(Term condition, Term value) {
        return new Cases(rest -> otherwise(condition.select(value, rest)));
    }

    Cases orWhen(Term condition, double value) {
        return new Cases(rest -> otherwise(condition.select(rest.constant(value), rest)));
    }

    Term otherwise(Term value) {
        return givenTheRest.apply(value);
    }
}
