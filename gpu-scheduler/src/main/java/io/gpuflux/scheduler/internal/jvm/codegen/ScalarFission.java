package io.gpuflux.scheduler.internal.jvm.codegen;

import io.gpuflux.scheduler.internal.expr.Node;
import io.gpuflux.scheduler.internal.expr.Op;
import io.gpuflux.scheduler.internal.expr.Type;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.function.IntUnaryOperator;

/**
 * Splits a computation into the loops of {@link LoopForm#SCALAR}. A loop ends at each function that every row needs.
 * Those are long chains of dependent instructions, and in a loop that does little else one row's chain overlaps the
 * next row's. All else stays in the last loop, under its conditions.
 *
 * <p>A loop that is still long is cut where fewest values cross. In what the user wrote as a loop, that is between two
 * rounds, so that {@link Rerolling} can give the pieces one code.
 */
final class ScalarFission {
    /** Each loop is a method for HotSpot to compile, and has arrays to keep in the cache. */
    private static final int MOST_FUNCTION_LOOPS = 15;

    /** More nodes than this seldom fit a method that HotSpot compiles. It also bounds the writers' recursion. */
    private static final int MOST_NODES = 1000;

    /** C2's time grows faster than a loop's length. It took seconds for 250 nodes with lookups, and spilled most values. */
    private static final int LONGEST_UNCUT = 200;

    // In a piece this short, the processor works on several rows at once, which hides the time that lookups take.
    private static final int SHORTEST_PIECE = 20;
    private static final int LONGEST_PIECE = 36;

    private final Dataflow flow;

    /** Whether a value may be computed for every row, and so cross a cut. */
    private final IntPredicate eager;

    private final List<Group> groups = new ArrayList<>();

    private ScalarFission(Dataflow flow, IntPredicate eager) {
        this.flow = flow;
        this.eager = eager;
    }

    static List<Group> of(Dataflow flow) {
        List<Integer> left = new ArrayList<>(flow.scheduled());
        if (left.size() > MOST_NODES) {
            // So long a body must be cut somewhere, even inside a branch.
            ScalarFission fission = new ScalarFission(flow, id -> true);
            fission.add(left);
            return fission.groups;
        }
        Placement placement = placement(flow.computation);
        ScalarFission fission = new ScalarFission(flow, placement::everyRowNeeds);
        List<Integer> functions = left.stream()
                .filter(id -> isFunction(flow.nodes.get(id)) && placement.everyRowNeeds(id))
                .toList();
        // A longer chain of functions is likely a loop of the user's, which is better cut as one.
        for (int function : functions.size() <= MOST_FUNCTION_LOOPS ? functions : List.<Integer>of()) {
            Set<Integer> needed = flow.reach(List.of(function), node -> false);
            fission.add(left.stream().filter(needed::contains).toList());
            left.removeIf(needed::contains);
        }
        fission.add(left);
        return fission.groups;
    }

    private void add(List<Integer> members) {
        List<Integer> order = new ArrayList<>(members);
        if (order.size() > LONGEST_UNCUT) {
            order.sort(Comparator.comparingInt(placesInLongBody(flow)::applyAsInt));
            int[] crossing = crossing(order);
            int first = 0;
            while (first < order.size()) {
                int end = endOfPiece(crossing, first);
                groups.add(new Group(order.subList(first, end), LoopCode.Kind.SCALAR));
                first = end;
            }
        } else if (!order.isEmpty()) {
            groups.add(new Group(order, LoopCode.Kind.SCALAR));
        }
    }

    /** Returns how many values a cut before each node would store, or {@link Node#NONE} where one of those is not eager. */
    private int[] crossing(List<Integer> order) {
        Map<Integer, Integer> lastUse = new HashMap<>();
        for (int place = 0; place < order.size(); place++) {
            for (int operand : flow.operands(order.get(place))) {
                lastUse.put(operand, place);
            }
        }
        int[] ending = new int[order.size()];
        int[] endingLazy = new int[order.size()];
        int[] crossing = new int[order.size()];
        for (int place = 0, live = 0, lazy = 0; place < order.size(); place++) {
            crossing[place] = lazy > 0 ? Node.NONE : live;
            int id = order.get(place);
            int last = lastUse.getOrDefault(id, place);
            int isLazy = eager.test(id) ? 0 : 1;
            ending[last]++;
            endingLazy[last] += isLazy;
            live += 1 - ending[place];
            lazy += isLazy - endingLazy[place];
        }
        return crossing;
    }

    /** Returns the first of the best cuts, which is the same one in each round of a loop. Only eager values cross. */
    private static int endOfPiece(int[] crossing, int first) {
        int best = crossing.length;
        if (crossing.length - first > LONGEST_PIECE) {
            for (int end = first + SHORTEST_PIECE; end < crossing.length; end++) {
                if (best < crossing.length && end > first + LONGEST_PIECE) {
                    break;
                } else if (crossing[end] != Node.NONE && (best == crossing.length || crossing[end] < crossing[best])) {
                    best = end;
                }
            }
        }
        return best;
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
                    : flow.isUniform(id) ? 0 : id;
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
