package io.gpuflux.scheduler.internal.jvm.codegen;

import io.gpuflux.scheduler.internal.expr.Node;
import io.gpuflux.scheduler.internal.expr.Op;
import io.gpuflux.scheduler.internal.expr.Type;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.function.IntUnaryOperator;

/**
 * Splits a computation into the loops of {@link LoopForm#SCALAR}. A loop ends at each function that every row needs.
 * Those are long chains of dependent instructions, and in a loop that does little else one row's chain overlaps the
 * next row's. All else stays in the last loop, under its conditions.
 */
final class ScalarFission {
    /** Each loop is a method for HotSpot to compile, and has arrays to keep in the cache. */
    private static final int MOST_FUNCTION_LOOPS = 15;

    /** More nodes than this seldom fit a method that HotSpot compiles. It also bounds the writers' recursion. */
    private static final int MOST_NODES = 1000;

    private ScalarFission() {}

    static List<Group> of(Dataflow flow) {
        List<Integer> left = new ArrayList<>(flow.scheduled());
        List<Group> groups = new ArrayList<>();
        if (left.size() <= MOST_NODES) {
            Placement placement = placement(flow.computation);
            for (int id : flow.scheduled()) {
                if (isFunction(flow.nodes.get(id))
                        && placement.everyRowNeeds(id)
                        && groups.size() < MOST_FUNCTION_LOOPS) {
                    Set<Integer> needed = flow.reach(List.of(id), node -> false);
                    groups.add(new Group(left.stream().filter(needed::contains).toList(), LoopCode.Kind.SCALAR));
                    left.removeIf(needed::contains);
                }
            }
        }
        int size = left.size() <= MOST_NODES ? MOST_NODES : MOST_NODES / 4;
        if (left.size() > size) {
            left.sort(Comparator.comparingInt(placesInLongBody(flow)::applyAsInt));
        }
        for (int first = 0; first < left.size(); first += size) {
            groups.add(new Group(left.subList(first, Math.min(left.size(), first + size)), LoopCode.Kind.SCALAR));
        }
        return groups;
    }

    /**
     * Returns where each node goes in a body that takes several loops. Conditions are combined as soon as they are known.
     * All the checks of a lambda are combined at its end, and each would otherwise wait for that in a register of its own.
     */
    private static IntUnaryOperator placesInLongBody(Dataflow flow) {
        int[] places = new int[flow.nodes.size()];
        for (int id = 0; id < places.length; id++) {
            Node node = flow.nodes.get(id);
            boolean combines = node instanceof Node.Apply apply
                    && apply.type() == Type.BOOLEAN
                    && (apply.op() == Op.AND || apply.op() == Op.OR);
            places[id] = combines
                    ? Math.max(
                            places[node.operands().get(0)],
                            places[node.operands().get(1)])
                    : id;
        }
        return id -> places[id];
    }

    private static Placement placement(Computation computation) {
        List<Integer> roots = computation.roots();
        List<Integer> gated = new ArrayList<>();
        if (computation.gate() != Node.NONE) {
            gated.addAll(computation.results());
            gated.addAll(computation.counted());
            roots.removeIf(root -> root != computation.gate() && root != computation.failed());
        }
        return new Placement(computation.nodes(), roots, gated);
    }

    private static boolean isFunction(Node node) {
        return Dataflow.hasRareArm(node)
                || (node instanceof Node.Apply apply && apply.op().isTranscendental());
    }
}
