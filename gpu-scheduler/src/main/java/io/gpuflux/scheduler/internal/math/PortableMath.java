package io.gpuflux.scheduler.internal.math;

import io.gpuflux.scheduler.internal.expr.Check;
import io.gpuflux.scheduler.internal.expr.Expression;
import io.gpuflux.scheduler.internal.expr.Node;
import io.gpuflux.scheduler.internal.expr.Nodes;
import io.gpuflux.scheduler.internal.expr.Op;
import io.gpuflux.scheduler.internal.expr.Type;
import java.util.Arrays;

/** The pass that replaces each transcendental function by the exact operations that compute it. */
public final class PortableMath {
    private PortableMath() {}

    /** Returns an expression with the same checks and captures and no transcendental operation. */
    public static Expression expand(Expression expression) {
        if (expression.nodes().stream()
                .noneMatch(
                        node -> node instanceof Node.Apply apply && apply.op().isTranscendental())) {
            return expression;
        }
        Nodes nodes = new Nodes();
        // Slots keep their numbers, so that the result can be given another lambda's captures.
        expression.captures().tables().forEach(nodes::table);
        int[] moved = new int[expression.nodes().size()];
        int[] arguments = new int[expression.captures().scalarCount()];
        Type[] types = new Type[arguments.length];
        Arrays.fill(types, Type.LONG);
        for (Node node : expression.nodes()) {
            if (node instanceof Node.Argument argument) {
                types[argument.slot()] = argument.type();
            }
        }
        Arrays.setAll(
                arguments,
                slot -> nodes.argument(types[slot], expression.captures().scalar(slot)));
        for (int id = 0; id < moved.length; id++) {
            Node node = expression.nodes().get(id);
            int[] operands =
                    node.operands().stream().mapToInt(operand -> moved[operand]).toArray();
            if (node instanceof Node.Apply apply) {
                moved[id] = apply.op() == Op.CAST
                        ? nodes.cast(apply.type(), operands[0])
                        : expand(nodes, apply.op(), operands);
            } else if (node instanceof Node.Lookup lookup) {
                moved[id] = nodes.lookup(lookup.table(), operands[0]);
            } else if (node instanceof Node.Argument argument) {
                moved[id] = arguments[argument.slot()];
            } else if (node instanceof Node.Constant constant) {
                moved[id] = nodes.constant(constant.type(), constant.bits());
            } else {
                moved[id] =
                        node instanceof Node.Input input ? nodes.input(input.type(), input.column()) : nodes.position();
            }
        }
        return nodes.build(
                moved[expression.result()],
                expression.checks().stream()
                        .map(check -> new Check(
                                moved[check.failed()],
                                check.thrower(),
                                check.details().stream()
                                        .map(detail -> moved[detail])
                                        .toList(),
                                check.trace()))
                        .toList());
    }

    private static int expand(Nodes nodes, Op op, int[] operands) {
        if (!op.isTranscendental()) {
            return nodes.apply(op, operands);
        }
        Term x = new Term(nodes, operands[0]);
        Term y = new Term(nodes, operands[operands.length - 1]);
        int call = op.ordinal() + Op.values().length * (x.id() + 3 * y.id());
        return expand(op, x, y, copy(x, call), copy(y, call)).id();
    }

    /**
     * Returns the same value as a node of one call's own. Work that a rare arm shared with its fast arm, or with another
     * rare arm, would have to be done for every row.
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
