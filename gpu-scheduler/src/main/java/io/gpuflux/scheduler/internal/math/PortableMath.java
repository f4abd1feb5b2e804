package io.gpuflux.scheduler.internal.math;

import io.gpuflux.scheduler.internal.expr.Expression;
import io.gpuflux.scheduler.internal.expr.Node;
import io.gpuflux.scheduler.internal.expr.Nodes;
import io.gpuflux.scheduler.internal.expr.Op;
import io.gpuflux.scheduler.internal.expr.Type;
import java.util.List;

/** The pass that replaces each transcendental function by the exact operations that compute it. */
public final class PortableMath {
    private PortableMath() {}

    /** Returns an expression with no transcendental operation, the same checks, and its captures in the same slots. */
    public static Expression expand(Expression expression) {
        if (expression.nodes().stream().noneMatch(PortableMath::isFunction)) {
            return expression;
        }
        Nodes nodes = Nodes.over(expression.captures());
        int[] moved = new int[expression.nodes().size()];
        for (int id = 0; id < moved.length; id++) {
            Node node = expression.nodes().get(id);
            if (isFunction(node)) {
                List<Integer> operands = node.operands();
                Term x = new Term(nodes, moved[operands.get(0)]);
                Term y = new Term(nodes, moved[operands.get(operands.size() - 1)]);
                moved[id] = call(((Node.Apply) node).op(), x, y, id).id();
            } else {
                moved[id] = nodes.copy(node, moved);
            }
        }
        return nodes.build(
                        expression.results().stream().map(id -> moved[id]).toList(),
                        expression.checks().stream()
                                .map(check -> check.renumbered(id -> moved[id]))
                                .toList())
                .madeFrom(expression);
    }

    /** Returns the bits of a function of two constant doubles, for which all of its operations fold. */
    static long fold(Op op, long a, long b) {
        Nodes nodes = new Nodes();
        Term x = new Term(nodes, nodes.constant(Type.DOUBLE, a));
        Term y = new Term(nodes, nodes.constant(Type.DOUBLE, b));
        return ((Node.Constant) nodes.get(call(op, x, y, 0).id())).bits();
    }

    private static boolean isFunction(Node node) {
        return node instanceof Node.Apply apply && apply.op().isTranscendental();
    }

    @SuppressWarnings("EnumOrdinal") // The number only has to differ between calls, and from zero.
    private static Term call(Op op, Term x, Term y, int place) {
        int call = op.ordinal() + Op.values().length * place;
        return expand(op, x, y, copy(x, call), copy(y, call));
    }

    /**
     * Returns the same value as a node that belongs to one call, for its rare arm. Equal nodes are shared, and work
     * that a rare arm shared with its fast arm, or with another rare arm, would have to be done for every row.
     */
    private static Term copy(Term argument, int call) {
        return argument.isEqualTo(call).select(argument.constant(call), argument);
    }

    private static Term expand(Op op, Term x, Term y, Term rareX, Term rareY) {
        return switch (op) {
            case EXP -> Exponentials.exp(x).orElse(Exponentials.rareExp(rareX));
            case EXPM1 -> Exponentials.expm1(x).orElse(Exponentials.rareExpm1(rareX));
            case SINH -> Exponentials.sinh(x).orElse(Exponentials.rareSinh(rareX));
            case COSH -> Exponentials.cosh(x).orElse(Exponentials.rareCosh(rareX));
            case TANH -> Exponentials.tanh(x);
            case LOG -> Logarithms.log(x).orElse(Logarithms.rareLog(rareX));
            case LOG10 -> Logarithms.log10(x).orElse(Logarithms.rareLog10(rareX));
            case LOG1P -> Logarithms.log1p(x).orElse(Logarithms.rareLog1p(rareX));
            case POW -> Powers.squareOr(x, y, Powers.pow(x, y).orElse(Powers.rarePow(rareX, rareY)));
            case CBRT -> Roots.cbrt(x).orElse(Roots.rareCbrt(rareX));
            case HYPOT -> Roots.hypot(x, y).orElse(Roots.rareHypot(rareX, rareY));
            case SIN -> Trigonometry.SIN.fast(x).orElse(Trigonometry.SIN.rare(rareX));
            case COS -> Trigonometry.COS.fast(x).orElse(Trigonometry.COS.rare(rareX));
            case TAN -> Trigonometry.TAN.fast(x).orElse(Trigonometry.TAN.rare(rareX));
            case ASIN -> InverseTrigonometry.asin(x);
            case ACOS -> InverseTrigonometry.acos(x);
            case ATAN -> InverseTrigonometry.atan(x);
            case ATAN2 -> InverseTrigonometry.atan2(x, y).orElse(InverseTrigonometry.rareAtan2(rareX, rareY));
            default -> throw new IllegalStateException(op + " is not transcendental");
        };
    }
}
