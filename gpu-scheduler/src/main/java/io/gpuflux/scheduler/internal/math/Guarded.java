package io.gpuflux.scheduler.internal.math;

import io.gpuflux.scheduler.internal.expr.Op;

/**
 * A function's fast arm.
 *
 * @param guard an integer that is negative where the value may be wrong. A test of a sign is the cheapest comparison,
 *     and guards combine by a bitwise or.
 */
record Guarded(Term value, Term guard) {
    Term orElse(Term rare) {
        Term usual = guard.constant(0).apply(Op.LESS_OR_EQUAL, guard);
        return new Term(value.nodes(), value.nodes().apply(Op.USUALLY, usual.id(), value.id(), rare.id()));
    }
}
