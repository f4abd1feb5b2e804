package io.gpuflux.scheduler.internal.expr;

import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.IntUnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A function of one row of a stream.
 *
 * @param results the nodes that are returned: one, or the components of a record
 * @param checks where Java throws, in the order in which it gets there
 * @param source the user's expression, if a pass has made this one from it
 */
public record Expression(
        List<Node> nodes,
        List<Integer> results,
        List<Check> checks,
        Captures captures,
        @Nullable Expression source) {
    public Expression {
        nodes = List.copyOf(nodes);
        results = List.copyOf(results);
        checks = List.copyOf(checks);
    }

    public Expression(List<Node> nodes, int result, List<Check> checks, Captures captures) {
        this(nodes, List.of(result), checks, captures, null);
    }

    /** Returns the node of the only result, or of the first. */
    public int result() {
        return results.get(0);
    }

    public Type type() {
        return nodes.get(result()).type();
    }

    /** Returns the same code over other captured values. */
    public Expression with(Captures other) {
        return new Expression(nodes, results, checks, other, source == null ? null : source.with(other));
    }

    /** Returns the same code, with checks that fail alike and make their exceptions in another way. */
    public Expression withChecks(List<Check> others) {
        return new Expression(nodes, results, others, captures, source);
    }

    /** Returns the same code over columns that have moved. No node moves, so all but the inputs are shared. */
    public Expression withColumns(IntUnaryOperator moves) {
        List<Node> moved = nodes.stream()
                .map(node -> node instanceof Node.Input input
                        ? new Node.Input(input.type(), moves.applyAsInt(input.column()))
                        : node)
                .toList();
        return new Expression(moved, results, checks, captures, source == null ? null : source.withColumns(moves));
    }

    /** Returns the same code, in which each input is replaced by the last of the nodes that a writer appends for it. */
    public Expression withInputs(BiConsumer<Node.Input, List<Node>> writer) {
        List<Node> written = new ArrayList<>();
        int[] moved = new int[nodes.size()];
        IntUnaryOperator moves = id -> moved[id];
        for (int id = 0; id < moved.length; id++) {
            if (nodes.get(id) instanceof Node.Input input) {
                writer.accept(input, written);
            } else {
                written.add(nodes.get(id).renumbered(moves));
            }
            moved[id] = written.size() - 1;
        }
        return new Expression(
                written,
                results.stream().map(moves::applyAsInt).toList(),
                checks.stream().map(check -> check.renumbered(moves)).toList(),
                captures,
                source == null ? null : source.withInputs(writer));
    }

    /** Returns the same code, as what a pass made of another expression with the same captures. */
    public Expression madeFrom(Expression other) {
        return new Expression(nodes, results, checks, captures, other.asWritten());
    }

    /** Returns the expression as the user wrote it, which is what explanations show and limits count. */
    public Expression asWritten() {
        return source == null ? this : source;
    }
}
