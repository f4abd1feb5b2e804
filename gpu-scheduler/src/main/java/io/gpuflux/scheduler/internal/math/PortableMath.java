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
        if (expression.nodes().stream().noneMatch(node -> node instanceof Node.Apply apply && apply.op().isTranscendental())) {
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
        Arrays.setAll(arguments, slot -> nodes.argument(types[slot], expression.captures().scalar(slot)));
        for (int id = 0; id < moved.length; id++) {
            Node node = expression.nodes().get(id);
            int[] operands = node.operands().stream().mapToInt(operand -> moved[operand]).toArray();
            if (node instanceof Node.Apply apply) {
                moved[id] = apply.op() == Op.CAST ? nodes.cast(apply.type(), operands[0]) : expand(nodes, apply.op(), operands);
            } else if (node instanceof Node.Lookup lookup) {
                moved[id] = nodes.lookup(lookup.table(), operands[0]);
            } else if (node instanceof Node.Argument argument) {
                moved[id] = arguments[argument.slot()];
            } else if (node instanceof Node.Constant constant) {
                moved[id] = nodes.constant(constant.type(), constant.bits());
            } else {
                moved[id] = node instanceof Node.Input input ? nodes.input(input.type(), input.column()) : nodes.position();
            }
        }
        return nodes.build(
                moved[expression.result()],
                expression.checks().stream()
                        .map(check -> new Check(moved[check.failed()], check.thrower(),
                                check.details().stream().map(detail -> moved[detail]).toList(), check.trace()))
                        .toList());
    }

    private static int expand(Nodes nodes, Op op, int[] operands) {
        Term[] arguments = Arrays.stream(operands).mapToObj(id -> new Term(nodes, id)).toArray(Term[]::new);
        return switch (op) {
            case EXP -> Exponentials.exp(arguments[0]).id();
            case LOG -> Logarithms.log(arguments[0]).id();
            default -> nodes.apply(op, operands);
        };
    }
}
