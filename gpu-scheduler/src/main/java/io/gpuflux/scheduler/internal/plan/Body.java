package io.gpuflux.scheduler.internal.plan;

import io.gpuflux.scheduler.internal.expr.Element;
import io.gpuflux.scheduler.internal.expr.Node;
import io.gpuflux.scheduler.internal.expr.Nodes;
import io.gpuflux.scheduler.internal.expr.Op;
import java.util.BitSet;
import java.util.List;
import java.util.stream.Stream;

/**
 * What one pass does to each row: all of its maps, filters and binning as one computation. It holds code and no data,
 * so it can key a cache.
 *
 * @param terminals its results. Before a matrix there is one, of {@link Terminal.Values}
 * @param failed the boolean that says whether Java would have thrown; {@link Node#NONE} if it cannot
 */
public record Body(List<Node> nodes, List<Terminal> terminals, int failed) {
    /** Returns the body of some terminals, with only the nodes that they need. */
    public static Body of(Nodes nodes, List<Terminal> terminals, int failed) {
        Nodes.Live live = nodes.live(new Body(List.of(), terminals, failed).roots());
        return new Body(
                live.nodes(),
                terminals.stream()
                        .map(terminal -> terminal.renumbered(live::position))
                        .toList(),
                live.position(failed));
    }

    /** Returns the nodes that are results of any kind. Some may be {@link Node#NONE}. */
    public List<Integer> roots() {
        return Stream.concat(terminals.stream().flatMap(terminal -> terminal.roots().stream()), Stream.of(failed))
                .toList();
    }

    /** Returns the operations and lookups that a usual row needs, which leaves out the rare arms. */
    public List<Node> usualWork() {
        BitSet needed = new BitSet();
        roots().stream().filter(root -> root != Node.NONE).forEach(needed::set);
        for (int id = needed.length() - 1; id >= 0; id = needed.previousSetBit(id - 1)) {
            List<Integer> operands = nodes.get(id).operands();
            boolean hasRareArm = nodes.get(id) instanceof Node.Apply apply && apply.op() == Op.USUALLY;
            (hasRareArm ? operands.subList(0, 2) : operands).forEach(needed::set);
        }
        return needed.stream()
                .mapToObj(nodes::get)
                .filter(node -> !node.operands().isEmpty())
                .toList();
    }

    /** Returns the element that stores a node's values. */
    public Element element(int node) {
        return Element.of(nodes.get(node).type());
    }

    /** Whether it gives a value for each row and nothing else, as a body before a matrix does. */
    public boolean endsInValues() {
        return terminals.size() == 1 && terminals.get(0) instanceof Terminal.Values;
    }

    /** Returns the element of the vectors that such a body makes. */
    public Element vectorElement() {
        return element(((Terminal.Values) terminals.get(0)).value());
    }

    public boolean usesPosition() {
        return nodes.stream().anyMatch(Node.Position.class::isInstance);
    }
}
