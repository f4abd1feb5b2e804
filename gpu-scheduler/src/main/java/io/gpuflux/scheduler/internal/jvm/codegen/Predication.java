package io.gpuflux.scheduler.internal.jvm.codegen;

import io.gpuflux.scheduler.internal.expr.Arithmetic;
import io.gpuflux.scheduler.internal.expr.Element;
import io.gpuflux.scheduler.internal.expr.Node;
import io.gpuflux.scheduler.internal.expr.Nodes;
import io.gpuflux.scheduler.internal.expr.Op;
import io.gpuflux.scheduler.internal.expr.Type;
import java.util.List;
import java.util.function.IntUnaryOperator;

/**
 * Turns conditions into integer arithmetic, which any SIMD instruction set has and C2 vectorises. A boolean becomes an
 * int or a long that is negative where it is true, and a select blends the bits of both arms.
 *
 * <p>A {@link Op#USUALLY} stays, with the condition {@code 0 <= flag}, and its rare arm keeps its booleans: that arm
 * runs a row at a time, and only in blocks where some flag is negative.
 */
final class Predication {
    private final List<Node> old;
    private final Nodes nodes = new Nodes();

    private Predication(List<Node> old) {
        this.old = old;
    }

    static Computation of(Computation computation) {
        return new Predication(computation.nodes()).rewrite(computation);
    }

    private Computation rewrite(Computation computation) {
        boolean[] common = Dataflow.common(computation, false);
        int[] predicated = new int[old.size()];
        int[] branching = new int[old.size()];
        for (int id = 0; id < old.size(); id++) {
            Node node = old.get(id);
            if (common[id]) {
                predicated[id] = predicate(node, moved(node, predicated), branching);
            }
            boolean shared = common[id] && node.type() != Type.BOOLEAN;
            branching[id] = shared ? predicated[id] : nodes.copy(node, branching);
        }
        IntUnaryOperator wanted = id -> old.get(id).type() == Type.BOOLEAN
                ? nodes.cast(Type.INT, shift(Op.SHIFT_RIGHT_UNSIGNED, predicated[id], signPlace(predicated[id])))
                : predicated[id];
        Computation whole = new Computation(
                List.of(),
                computation.results().stream().map(wanted::applyAsInt).toList(),
                computation.counts().stream()
                        .map(count -> count.renumbered(wanted))
                        .toList(),
                Node.NONE,
                computation.failed() == Node.NONE ? Node.NONE : predicated[computation.failed()],
                computation.source());
        Nodes.Live live = nodes.live(whole.roots());
        return new Computation(
                live.nodes(),
                live.positions(whole.results()),
                whole.counts().stream()
                        .map(count -> count.renumbered(live::position))
                        .toList(),
                Node.NONE,
                live.position(whole.failed()),
                whole.source());
    }

    private int predicate(Node node, int[] operands, int[] branching) {
        if (node instanceof Node.Constant constant && node.type() == Type.BOOLEAN) {
            return nodes.constant((int) -constant.bits());
        }
        if (!(node instanceof Node.Apply apply)) {
            return nodes.copyOnto(node, operands);
        }
        int a = operands[0];
        int b = operands[Math.min(1, operands.length - 1)];
        if (Dataflow.hasRareArm(node)) {
            int flag = not(a);
            int usual = nodes.apply(Op.LESS_OR_EQUAL, constant(flag, 0), flag);
            return nodes.apply(Op.USUALLY, usual, b, branching[apply.operands().get(2)]);
        }
        return switch (apply.op()) {
            case SELECT, USUALLY -> select(a, b, apply.type() == Type.BOOLEAN ? like(b, operands[2]) : operands[2]);
            case LESS -> less(a, b);
            case LESS_OR_EQUAL -> isFloating(a) ? and(not(less(b, a)), ordered(a, b)) : not(less(b, a));
            case EQUAL -> equal(a, b);
            case NOT_EQUAL -> not(equal(a, b));
            case NOT -> not(a);
            case AND, OR, XOR -> nodes.apply(apply.op(), a, like(a, b));
            case REINTERPRET -> reinterpret(a);
            default -> nodes.copyOnto(node, operands);
        };
    }

    private int select(int condition, int ifTrue, int ifFalse) {
        if (isFloating(ifTrue)) {
            return reinterpret(select(condition, reinterpret(ifTrue), reinterpret(ifFalse)));
        }
        int sign = like(ifTrue, condition);
        int mask = shift(Op.SHIFT_RIGHT, sign, signPlace(sign));
        return xor(and(xor(ifTrue, ifFalse), mask), ifFalse);
    }

    private int less(int a, int b) {
        if (isFloating(a)) {
            // With gradual underflow, b - a is positive just where a < b. Then its bits are from 1 to infinity's.
            int below = minus(reinterpret(isZero(a) ? b : nodes.apply(Op.SUBTRACT, b, a)), 1);
            return and(not(below), minus(below, infinity(a)));
        }
        // The sign of a - b decides where a and b have one sign, and so it cannot overflow. Otherwise a's sign does.
        int difference = isZero(b) ? a : nodes.apply(Op.SUBTRACT, a, b);
        if (nodes.get(b) instanceof Node.Constant limit) {
            return limit.bits() == 0 ? a : nodes.apply(limit.bits() < 0 ? Op.AND : Op.OR, a, difference);
        } else if (nodes.get(a) instanceof Node.Constant limit) {
            return nodes.apply(limit.bits() < 0 ? Op.OR : Op.AND, not(b), difference);
        }
        return xor(difference, and(xor(a, b), xor(difference, a)));
    }

    private int equal(int a, int b) {
        if (isFloating(a)) {
            // Equal numbers differ by zero, but for two like infinities, whose difference is NaN.
            int difference = nodes.apply(Op.SUBTRACT, a, b);
            return and(nodes.apply(Op.OR, minus(magnitude(difference), 1), isNaN(difference)), ordered(a, b));
        }
        int different = xor(a, b);
        return and(not(different), minus(different, 1));
    }

    /** Returns whether neither of two numbers is NaN. */
    private int ordered(int a, int b) {
        // With a finite number the difference will do, which the comparison needs anyway.
        return not(isNaN(
                isFinite(a) || isFinite(b)
                        ? nodes.apply(Op.SUBTRACT, a, b)
                        : nodes.apply(Op.ADD, nodes.apply(Op.ABS, a), nodes.apply(Op.ABS, b))));
    }

    private int isNaN(int number) {
        int magnitude = magnitude(number);
        return nodes.apply(Op.SUBTRACT, constant(magnitude, infinity(number)), magnitude);
    }

    private int magnitude(int number) {
        int bits = reinterpret(number);
        return and(bits, constant(bits, (1L << signPlace(bits)) - 1));
    }

    /** Returns an integer of the model's type that has the same sign as another. */
    private int like(int model, int sign) {
        boolean narrows = nodes.type(sign) == Type.LONG && nodes.type(model) == Type.INT;
        return nodes.cast(nodes.type(model), narrows ? shift(Op.SHIFT_RIGHT_UNSIGNED, sign, Integer.SIZE) : sign);
    }

    private int reinterpret(int value) {
        return nodes.get(value) instanceof Node.Apply apply && apply.op() == Op.REINTERPRET
                ? apply.operands().get(0)
                : nodes.apply(Op.REINTERPRET, value);
    }

    private int not(int value) {
        int ones = constant(value, -1);
        return nodes.get(value) instanceof Node.Apply apply
                        && apply.op() == Op.XOR
                        && apply.operands().get(1) == ones
                ? apply.operands().get(0)
                : xor(value, ones);
    }

    private int xor(int a, int b) {
        return isZero(b) ? a : nodes.apply(Op.XOR, a, b);
    }

    private int and(int a, int b) {
        return nodes.apply(Op.AND, a, b);
    }

    private int minus(int integer, long amount) {
        return nodes.apply(Op.SUBTRACT, integer, constant(integer, amount));
    }

    private int shift(Op op, int integer, int distance) {
        return nodes.apply(op, integer, nodes.constant(distance));
    }

    private int constant(int like, long bits) {
        return nodes.constant(nodes.type(like), bits);
    }

    private int signPlace(int integer) {
        return Element.of(nodes.type(integer)).bytes() * Byte.SIZE - 1;
    }

    private long infinity(int like) {
        return nodes.type(like) == Type.FLOAT
                ? Arithmetic.bits(Float.POSITIVE_INFINITY)
                : Arithmetic.bits(Double.POSITIVE_INFINITY);
    }

    private boolean isFloating(int value) {
        return nodes.type(value).isFloating();
    }

    private boolean isZero(int value) {
        return nodes.get(value) instanceof Node.Constant constant && constant.bits() == 0;
    }

    private boolean isFinite(int number) {
        return nodes.get(number) instanceof Node.Constant constant
                && Double.isFinite(Arithmetic.real(constant.type(), constant.bits()));
    }

    private static int[] moved(Node node, int[] positions) {
        int[] operands = new int[node.operands().size()];
        for (int i = 0; i < operands.length; i++) {
            operands[i] = positions[node.operands().get(i)];
        }
        return operands;
    }
}
