package io.gpuflux.scheduler.internal.expr;

import java.util.List;

/**
 * A function of one row of a stream.
 *
 * @param result the node that is returned
 * @param checks where Java throws, in the order in which it gets there
 */
public record Expression(List<Node> nodes, int result, List<Check> checks, Captures captures) {
    public Expression {
        nodes = List.copyOf(nodes);
        checks = List.copyOf(checks);
    }

    public Type type() {
        return nodes.get(result).type();
    }

    /** Returns the same code over other captured values. */
    public Expression with(Captures other) {
        return new Expression(nodes, result, checks, other);
    }
}
