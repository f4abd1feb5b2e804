package io.gpuflux.scheduler.internal.math;

import io.gpuflux.scheduler.internal.expr.Nodes;
import io.gpuflux.scheduler.internal.expr.Op;
import io.gpuflux.scheduler.internal.expr.Type;

/** A node, with methods that let a formula read like one. A number beside a term takes the term's type. */
record Term(Nodes nodes, int id) {
    Type type() {
        return nodes.type(id);
    }

    /** Returns the format of this number, or of the number whose bits these are. */
    Format format() {
        return type() == Type.FLOAT || type() == Type.INT ? Format.FLOAT : Format.DOUBLE;
    }

    Term constant(double value) {
        if (!type().isFloating()) {
            throw new IllegalStateException(value + " is no " + type().keyword());
        }
        return new Term(nodes, nodes.constant(type(), format().bits(value)));
    }

    Term constant(long value) {
        return type().isFloating()
                ? constant((double) value)
                : new Term(nodes, nodes.constant(type(), type() == Type.INT ? (int) value : value));
    }

    Term plus(Term other) {
        return apply(Op.ADD, other);
    }

    Term plus(double other) {
        return plus(constant(other));
    }

    Term plus(long other) {
        return plus(constant(other));
    }

    Term minus(Term other) {
        return apply(Op.SUBTRACT, other);
    }

    Term minus(double other) {
        return minus(constant(other));
    }

    Term minus(long other) {
        return minus(constant(other));
    }

    Term subtractedFrom(double other) {
        return constant(other).minus(this);
    }

    Term subtractedFrom(long other) {
        return constant(other).minus(this);
    }

    Term times(Term other) {
        return apply(Op.MULTIPLY, other);
    }

    Term times(double other) {
        return times(constant(other));
    }

    Term over(Term other) {
        return apply(Op.DIVIDE, other);
    }

    Term squared() {
        return times(this);
    }

    Term negated() {
        return apply(Op.NEGATE);
    }

    Term abs() {
        return apply(Op.ABS);
    }

    Term sqrt() {
        return apply(Op.SQRT);
    }

    Term min(double other) {
        return apply(Op.MIN, constant(other));
    }

    Term max(double other) {
        return apply(Op.MAX, constant(other));
    }

    /**
     * Returns the value here of a polynomial, whose constant term comes first. The terms are summed in pairs, because a
     * processor would spend Horner's rule waiting for one step after another.
     */
    Term polynomial(double... coefficients) {
        int last = coefficients.length - 1;
        Term sum = last % 2 == 0 ? constant(coefficients[last]) : line(coefficients, last - 1);
        for (int first = last - last % 2 - 2; first >= 0; first -= 2) {
            sum = sum.times(squared()).plus(line(coefficients, first));
        }
        return sum;
    }

    private Term line(double[] coefficients, int first) {
        return times(coefficients[first + 1]).plus(coefficients[first]);
    }

    Term to(Type type) {
        return new Term(nodes, nodes.cast(type, id));
    }

    /** Returns the bits of this floating-point number. */
    Term bits() {
        return apply(Op.REINTERPRET);
    }

    /** Returns the floating-point number with these bits. */
    Term real() {
        return apply(Op.REINTERPRET);
    }

    Term and(Term other) {
        return apply(Op.AND, other);
    }

    Term and(long mask) {
        return and(constant(mask));
    }

    Term or(Term other) {
        return apply(Op.OR, other);
    }

    Term or(long mask) {
        return or(constant(mask));
    }

    Term xor(Term other) {
        return apply(Op.XOR, other);
    }

    Term not() {
        return apply(Op.NOT);
    }

    Term shiftLeft(int distance) {
        return apply(Op.SHIFT_LEFT, new Term(nodes, nodes.constant(distance)));
    }

    /** Shifts zeros in, as {@code >>>} does. AVX2 has no other right shift of longs. */
    Term shiftRight(int distance) {
        return apply(Op.SHIFT_RIGHT_UNSIGNED, new Term(nodes, nodes.constant(distance)));
    }

    Term isEqualTo(Term other) {
        return apply(Op.EQUAL, other);
    }

    Term isEqualTo(long other) {
        return isEqualTo(constant(other));
    }

    Term isBelow(Term other) {
        return apply(Op.LESS, other);
    }

    Term isBelow(double other) {
        return isBelow(constant(other));
    }

    Term isAbove(double other) {
        return constant(other).isBelow(this);
    }

    Term isNaN() {
        return apply(Op.NOT_EQUAL, this);
    }

    Term isNegative() {
        return isBelow(constant(0));
    }

    Term isNotNegative() {
        return constant(0).apply(Op.LESS_OR_EQUAL, this);
    }

    /**
     * Returns an integer that is negative unless these bits are those of a number from {@code low} to {@code high},
     * neither of which is negative. A test of a sign is the cheapest comparison, and one serves for several ranges.
     */
    Term outside(double low, double high) {
        return minus(format().bits(low)).or(subtractedFrom(format().bits(high)));
    }

    /** Returns {@code this ? ifTrue : ifFalse}. */
    Term select(Term ifTrue, Term ifFalse) {
        return new Term(nodes, nodes.select(id, ifTrue.id, ifFalse.id));
    }

    /** Returns {@code this ? fast : rare}, where this is nearly always true. */
    Term usually(Term fast, Term rare) {
        return new Term(nodes, nodes.apply(Op.USUALLY, id, fast.id, rare.id));
    }

    Term apply(Op op) {
        return new Term(nodes, nodes.apply(op, id));
    }

    Term apply(Op op, Term other) {
        return new Term(nodes, nodes.apply(op, id, other.id));
    }
}
