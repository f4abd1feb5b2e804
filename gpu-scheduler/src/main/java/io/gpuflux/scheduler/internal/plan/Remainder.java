package io.gpuflux.scheduler.internal.plan;

import io.gpuflux.scheduler.internal.expr.Node;
import io.gpuflux.scheduler.internal.expr.Nodes;
import io.gpuflux.scheduler.internal.expr.Op;
import io.gpuflux.scheduler.internal.expr.Type;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.function.IntUnaryOperator;

/**
 * What is left of a body when some of its nodes are computed beforehand, and come as columns.
 *
 * @param given the nodes of the whole that the remainder reads, in the order of their columns. A boolean is read as an
 *     int that is 0 or 1
 */
public record Remainder(Body body, List<Integer> given) {
    /** Cuts a body at the nodes that pass a test. Those that are still needed get columns, from a number on. */
    public static Remainder of(Body whole, IntPredicate isGiven, int firstColumn) {
        BitSet needed = new BitSet();
        whole.roots().stream().filter(root -> root != Node.NONE).forEach(needed::set);
        for (int id = needed.length() - 1; id >= 0; id = needed.previousSetBit(id - 1)) {
            if (!isGiven.test(id)) {
                whole.nodes().get(id).operands().forEach(needed::set);
            }
        }
        Nodes nodes = new Nodes();
        List<Integer> given = new ArrayList<>();
        int[] moved = new int[whole.nodes().size()];
        for (int id = needed.nextSetBit(0); id >= 0; id = needed.nextSetBit(id + 1)) {
            Node node = whole.nodes().get(id);
            if (isGiven.test(id)) {
                moved[id] = column(nodes, node.type(), firstColumn + given.size());
                given.add(id);
            } else {
                moved[id] = nodes.copy(node, moved);
            }
        }
        IntUnaryOperator moves = id -> id == Node.NONE ? id : moved[id];
        List<Terminal> terminals = whole.terminals().stream()
                .map(terminal -> terminal.renumbered(moves))
                .toList();
        return new Remainder(Body.of(nodes, terminals, moves.applyAsInt(whole.failed())), List.copyOf(given));
    }

    private static int column(Nodes nodes, Type type, int column) {
        return type == Type.BOOLEAN
                ? nodes.apply(Op.NOT_EQUAL, nodes.input(Type.INT, column), nodes.constant(0))
                : nodes.input(type, column);
    }
}
