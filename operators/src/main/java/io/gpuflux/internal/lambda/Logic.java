package io.gpuflux.internal.lambda;

import io.gpuflux.scheduler.internal.expr.Node;
import io.gpuflux.scheduler.internal.expr.Nodes;
import io.gpuflux.scheduler.internal.expr.Op;
import java.util.List;
import java.util.stream.IntStream;

/** Builds conditions and selections in their simplest form, and turns the JVM's int booleans back into booleans. */
final class Logic {
    private static final int DE_MORGAN_DEPTH = 4;

    final Nodes nodes = new Nodes();
    final int always = nodes.constant(true);
    final int never = nodes.constant(false);
    private final int one = nodes.constant(1);
    private final int zero = nodes.constant(0);

    int not(int condition) {
        if (nodes.get(condition) instanceof Node.Apply apply && apply.operands().size() == 2) {
            int left = apply.operands().get(0);
            int right = apply.operands().get(1);
            // With a NaN, neither a < b nor b <= a holds.
            boolean ordered = !nodes.type(left).isFloating();
            if (apply.op() == Op.EQUAL || apply.op() == Op.NOT_EQUAL) {
                return nodes.apply(apply.op() == Op.EQUAL ? Op.NOT_EQUAL : Op.EQUAL, left, right);
            } else if (ordered && (apply.op() == Op.LESS || apply.op() == Op.LESS_OR_EQUAL)) {
                return nodes.apply(apply.op() == Op.LESS ? Op.LESS_OR_EQUAL : Op.LESS, right, left);
            }
        }
        return nodes.apply(Op.NOT, condition);
    }

    int and(int a, int b) {
        return is(Op.NOT, a) && is(Op.NOT, b) ? not(nodes.apply(Op.OR, not(a), not(b))) : nodes.apply(Op.AND, a, b);
    }

    int or(int a, int b) {
        return is(Op.NOT, a) && is(Op.NOT, b) ? not(nodes.apply(Op.AND, not(a), not(b))) : nodes.apply(Op.OR, a, b);
    }

    /** Whether it is plain that exactly one of two conditions holds. */
    boolean areOpposite(int a, int b) {
        return areOpposite(a, b, DE_MORGAN_DEPTH);
    }

    private boolean areOpposite(int a, int b, int depth) {
        if (a == not(b)) {
            return true;
        }
        boolean dual = (is(Op.AND, a) && is(Op.OR, b)) || (is(Op.OR, a) && is(Op.AND, b));
        return dual
                && depth > 0
                && IntStream.range(0, 2)
                        .allMatch(side -> areOpposite(
                                nodes.get(a).operands().get(side),
                                nodes.get(b).operands().get(side),
                                depth - 1));
    }

    int select(int condition, int a, int b) {
        if (is(Op.NOT, condition)) {
            return select(not(condition), b, a);
        } else if (a == b) {
            return a;
        } else if (a == always || a == never) {
            return a == always ? or(condition, b) : and(not(condition), b);
        } else if (b == always || b == never) {
            return b == always ? or(not(condition), a) : and(condition, a);
        } else if (isBoolean(a) && isBoolean(b)) {
            return asInt(select(condition, isTrue(a), isTrue(b)));
        }
        return nodes.select(condition, a, b);
    }

    int asInt(int condition) {
        return is(Op.NOT, condition) ? nodes.select(not(condition), zero, one) : nodes.select(condition, one, zero);
    }

    /** Returns whether an int is not 0. */
    int isTrue(int value) {
        if (isBoolean(value) && is(Op.SELECT, value)) {
            List<Integer> operands = nodes.get(value).operands();
            return operands.get(1) == one ? operands.get(0) : not(operands.get(0));
        }
        return nodes.apply(Op.NOT_EQUAL, value, zero);
    }

    int equal(int a, int b) {
        return b == zero ? not(isTrue(a)) : nodes.apply(Op.EQUAL, a, b);
    }

    /** Applies {@code &}, {@code |} or {@code ^}. */
    int bitwise(Op op, int a, int b) {
        return isBoolean(a) && isBoolean(b) ? asInt(nodes.apply(op, isTrue(a), isTrue(b))) : nodes.apply(op, a, b);
    }

    boolean isConstant(int node) {
        return nodes.get(node) instanceof Node.Constant;
    }

    private boolean isBoolean(int value) {
        return value == one
                || value == zero
                || (is(Op.SELECT, value)
                        && nodes.get(value).operands().stream().skip(1).allMatch(arm -> arm == one || arm == zero));
    }

    private boolean is(Op op, int node) {
        return nodes.get(node) instanceof Node.Apply apply && apply.op() == op;
    }
}
