package io.gpuflux.scheduler.internal.expr;

import java.util.List;

/** Evaluates nodes slowly, one row at a time. It makes Java's exceptions, and back ends are tested against it. */
public final class Interpreter {
    private final List<Node> nodes;
    private final Captures captures;
    private final long[] values;

    public Interpreter(List<Node> nodes, Captures captures) {
        this.nodes = nodes;
        this.captures = captures;
        this.values = new long[nodes.size()];
    }

    /** Evaluates every node for one row, whose columns are given as bits. */
    public void run(int position, long... columns) {
        for (int id = 0; id < values.length; id++) {
            values[id] = evaluate(nodes.get(id), position, columns);
        }
    }

    /** Returns a node's bits in the last run. */
    public long value(int node) {
        return values[node];
    }

    /** Throws what Java would have thrown in the last run, with the user's own frames on top of the stack trace. */
    public void verify(List<Check> checks) {
        for (Check check : checks) {
            if (values[check.failed()] != 0) {
                RuntimeException thrown = check.thrower()
                        .exception(
                                check.details().stream().mapToLong(this::value).toArray());
                if (!check.trace().isEmpty()) {
                    thrown.setStackTrace(check.trace().toArray(StackTraceElement[]::new));
                }
                throw thrown;
            }
        }
    }

    private long evaluate(Node node, int position, long[] columns) {
        if (node instanceof Node.Apply apply) {
            List<Integer> operands = apply.operands();
            return Arithmetic.apply(
                    apply.op(),
                    apply.type(),
                    nodes.get(operands.get(0)).type(),
                    values[operands.get(0)],
                    operands.size() > 1 ? values[operands.get(1)] : 0,
                    operands.size() > 2 ? values[operands.get(2)] : 0);
        } else if (node instanceof Node.Constant constant) {
            return constant.bits();
        } else if (node instanceof Node.Argument argument) {
            return captures.scalar(argument.slot());
        } else if (node instanceof Node.Input input) {
            return columns[input.column()];
        } else if (node instanceof Node.Lookup lookup) {
            return lookup.element().get(captures.tables().get(lookup.table()).array(), (int) values[lookup.index()]);
        }
        return position;
    }
}
