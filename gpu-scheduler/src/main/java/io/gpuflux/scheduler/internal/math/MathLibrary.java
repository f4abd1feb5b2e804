package io.gpuflux.scheduler.internal.math;

import io.gpuflux.scheduler.internal.expr.Arithmetic;
import io.gpuflux.scheduler.internal.expr.Expression;
import io.gpuflux.scheduler.internal.expr.Op;
import io.gpuflux.scheduler.internal.expr.Type;

/** Whose transcendental functions a scheduler's lambdas call. */
public enum MathLibrary {
    /** Those of {@link Math}, which only the JVM can run. */
    JAVA,
    /** This package's, which give the same bits everywhere. */
    PORTABLE;

    /** Returns the code that back ends run for an expression. */
    public Expression link(Expression expression) {
        return this == JAVA ? expression : PortableMath.expand(expression);
    }

    /** Returns the bits that the linked code would give for a function of doubles. A unary one ignores {@code b}. */
    public long fold(Op function, long a, long b) {
        return this == JAVA
                ? Arithmetic.apply(function, Type.DOUBLE, Type.DOUBLE, a, b, 0)
                : PortableMath.fold(function, a, b);
    }
}
