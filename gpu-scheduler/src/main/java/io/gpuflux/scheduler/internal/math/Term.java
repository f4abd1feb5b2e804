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

    Term inverse() {
        return constant(1).over(this);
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

    /** Rounds a number that is far from the largest integers to the nearest multiple of a power of two. */
    Term roundedTo(double step) {
        double shift = step * format().rounder();
        return plus(shift).minus(shift);
    }

    /** Rounds to so many significant bits, by Veltkamp's splitting. */
    Term head(int bits) {
        Term scaled = times(Math.scalb(1.0, format().fractionBits + 1 - bits) + 1);
        return scaled.minus(scaled.minus(this));
    }

    /** Rounds to half the significant bits, so that a product of two such numbers is exact. */
    Term shortened() {
        return head((format().fractionBits + 1) / 2);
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

    /** Clears the sign in a number's bits. */
    Term magnitudeBits() {
        return and(~format().signBit());
    }

    /** Returns 1 with the sign of this number, even of a zero. */
    Term sign() {
        return bits().and(format().signBit()).or(format().bits(1)).real();
    }

    /** Converts a small integer that is not negative, more cheaply than a cast does. */
    Term toReal() {
        return or(format().bits(format().rounder())).real().minus(format().rounder());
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

    Term shiftLeft(Term distance) {
        return apply(Op.SHIFT_LEFT, distance.to(Type.INT));
    }

    Term shiftLeft(int distance) {
        return shiftLeft(constant(distance));
    }

    /** Shifts zeros in, as {@code >>>} does. AVX2 has no other right shift of longs. */
    Term shiftRight(Term distance) {
        return apply(Op.SHIFT_RIGHT_UNSIGNED, distance.to(Type.INT));
    }

    Term shiftRight(int distance) {
        return shiftRight(constant(distance));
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

    Term isInfinite() {
        return abs().isAbove(format().maxValue());
    }

    Term isFinite() {
        return abs().isBelow(Double.POSITIVE_INFINITY);
    }

    /** Returns a {@link Guarded guard} that these are the bits of a number between two positive bounds. */
    Term guard(double least, double greatest) {
        return minus(format().bits(least)).or(subtractedFrom(format().bits(greatest)));
    }

    /** Returns a guard that these are the bits of zero, or of a number whose size is between two bounds. */
    Term guardSizeOrZero(double least, double greatest) {
        Term size = magnitudeBits();
        Term zeroAsLargest = size.minus(1).magnitudeBits();
        return zeroAsLargest.minus(format().bits(least)).or(size.subtractedFrom(format().bits(greatest)));
    }

    /** Returns {@code this ? ifTrue : ifFalse}. */
    Term select(Term ifTrue, Term ifFalse) {
        return new Term(nodes, nodes.select(id, ifTrue.id, ifFalse.id));
    }

    /** Chooses between two constants of the same type as another term. */
    Term select(double ifTrue, double ifFalse, Term like) {
        return select(like.constant(ifTrue), like.constant(ifFalse));
    }

    Term apply(Op op) {
        return new Term(nodes, nodes.apply(op, id));
    }

    Term apply(Op op, Term other) {
        return new Term(nodes, nodes.apply(op, id, other.id));
    }
}
