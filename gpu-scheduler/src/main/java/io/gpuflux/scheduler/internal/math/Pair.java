package io.gpuflux.scheduler.internal.math;

/**
 * The number {@code high - excess}, which has more digits than one term can hold. The second part is subtracted because
 * taking away 0.0 keeps the sign of a zero, and adding it does not.
 */
record Pair(Term high, Term excess) {
    /** Returns a sum exactly, given that {@code a} is zero or the larger. This is Dekker's Fast2Sum. */
    static Pair sum(Term a, Term b) {
        Term high = a.plus(b);
        return new Pair(high, high.minus(a).minus(b));
    }

    /** Returns a difference exactly, given that {@code a} is zero or the larger. */
    static Pair difference(Term a, Term b) {
        Term high = a.minus(b);
        return new Pair(high, high.minus(a).plus(b));
    }

    Term rounded() {
        return high.minus(excess);
    }

    Pair minus(Term small) {
        return new Pair(high, excess.plus(small));
    }

    Pair times(Term exactFactor) {
        return new Pair(high.times(exactFactor), excess.times(exactFactor));
    }

    /** Returns the same number with a high part of half a term's digits, so that a product of two such is exact. */
    Pair shortened() {
        Term head = rounded().shortened();
        return new Pair(head, head.minus(high).plus(excess));
    }

    /** Divides with hardly more error than one rounding, by correcting a short quotient with its remainder. */
    Term over(Pair divisor) {
        Term inverse = divisor.rounded().inverse();
        Term quotient = rounded().times(inverse).shortened();
        Pair product = divisor.shortened().times(quotient);
        Term overshoot = product.high.minus(high).plus(excess).minus(product.excess);
        return quotient.minus(overshoot.times(inverse));
    }
}
