package io.gpuflux.scheduler.internal.jvm.codegen;

import io.gpuflux.scheduler.internal.expr.Node;
import io.gpuflux.scheduler.internal.expr.Op;
import io.gpuflux.scheduler.internal.expr.Type;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;

/**
 * Sorts a computation's nodes by how often they are needed. A <em>uniform</em> node is the same in every row, and is
 * computed once for a batch, or if transposed once for each position. A <em>scheduled</em> one is computed by just one loop. The rest serve only the rare arms of
 * {@link Op#USUALLY}, and each loop that has such an arm computes what that needs.
 */
final class Dataflow {
    final Computation computation;
    final List<Node> nodes;

    private final boolean predicated;
    private final boolean[] uniform;
    private final boolean[] scheduled;
    private final boolean[] flags;
    private final int[] uses;
    private final Set<Integer> results;
    private final Set<Integer> counted;
    private final Map<Integer, List<Integer>> users = new HashMap<>();

    /** With {@code predicated}, the computation is one that {@link Predication} made. */
    Dataflow(Computation computation, boolean predicated) {
        this.computation = computation;
        this.nodes = computation.nodes();
        this.predicated = predicated;
        results = Set.copyOf(computation.results());
        counted = Set.copyOf(computation.counted());
        uniform = new boolean[nodes.size()];
        scheduled = common(computation, predicated);
        flags = new boolean[nodes.size()];
        uses = new int[nodes.size()];
        for (int id = 0; id < nodes.size(); id++) {
            Node node = nodes.get(id);
            uniform[id] = !(node instanceof Node.Input
                    || (node instanceof Node.Position && computation.source() != Computation.Source.TRANSPOSED));
            for (int operand : node.operands()) {
                uniform[id] &= uniform[operand];
                uses[operand]++;
            }
            scheduled[id] &= !uniform[id] && !node.operands().isEmpty();
            if (scheduled[id]) {
                for (int operand : operands(id)) {
                    users.computeIfAbsent(operand, first -> new ArrayList<>()).add(id);
                }
                if (isMended(id)) {
                    flags[flagOf(id)] = true;
                }
            }
        }
        computation.roots().forEach(root -> uses[root]++);
        if (computation.failed() != Node.NONE) {
            flags[computation.failed()] = true;
        }
    }

    static boolean hasRareArm(Node node) {
        return node instanceof Node.Apply apply && apply.op() == Op.USUALLY && apply.type() != Type.BOOLEAN;
    }

    /** Marks the nodes that the roots need outside rare arms. */
    static boolean[] common(Computation computation, boolean predicated) {
        List<Node> nodes = computation.nodes();
        boolean[] common = new boolean[nodes.size()];
        computation.roots().forEach(root -> common[root] = true);
        for (int id = nodes.size() - 1; id >= 0; id--) {
            List<Integer> operands = nodes.get(id).operands();
            if (common[id] && hasRareArm(nodes.get(id))) {
                common[predicated ? flagOf(nodes, id) : operands.get(0)] = true;
                common[operands.get(1)] = true;
            } else if (common[id]) {
                operands.forEach(operand -> common[operand] = true);
            }
        }
        return common;
    }

    /** Returns the scheduled nodes, in order. */
    List<Integer> scheduled() {
        return IntStream.range(0, nodes.size())
                .filter(this::isScheduled)
                .boxed()
                .toList();
    }

    /**
     * Returns the scheduled nodes in an order in which each is computed just before it is needed, so that few values wait.
     * Of two operands the one with the longer chain behind it comes first, as in Sethi and Ullman's numbering.
     */
    List<Integer> inOrderOfNeed() {
        int[] depth = new int[nodes.size()];
        for (int id = 0; id < depth.length; id++) {
            for (int operand : nodes.get(id).operands()) {
                depth[id] = Math.max(depth[id], uniform[id] ? 0 : depth[operand] + 1);
            }
        }
        Set<Integer> order = new LinkedHashSet<>();
        Deque<Integer> waiting = new ArrayDeque<>(computation.roots());
        while (!waiting.isEmpty()) {
            Node node = nodes.get(waiting.element());
            int first = Node.NONE;
            for (int operand : node.operands()) {
                // A rare arm comes last, since it may read what the usual one computes.
                boolean sooner = first == Node.NONE || (!hasRareArm(node) && depth[operand] > depth[first]);
                first = sooner && !uniform[operand] && !order.contains(operand) ? operand : first;
            }
            if (first == Node.NONE) {
                order.add(waiting.pop());
            } else {
                waiting.push(first);
            }
        }
        return order.stream().filter(this::isScheduled).toList();
    }

    boolean isScheduled(int id) {
        return scheduled[id];
    }

    /** Whether a node is read from the row's item. */
    boolean isOfItem(int id) {
        return computation.source() == Computation.Source.ITEMS && nodes.get(id) instanceof Node.Input;
    }

    boolean isUniform(int id) {
        return uniform[id];
    }

    boolean isResult(int id) {
        return results.contains(id);
    }

    boolean isCounted(int id) {
        return counted.contains(id);
    }

    /** Whether all that may be wanted of a node is whether any row of a block has it raised. */
    boolean isFlag(int id) {
        return flags[id];
    }

    /** Whether a scheduled node is a usual value that a loop of its own replaces in the rare rows. */
    boolean isMended(int id) {
        return predicated && hasRareArm(nodes.get(id));
    }

    /** Whether that loop may write over the usual values, and so need not run unless the flag is raised. */
    boolean isMendedInPlace(int id) {
        return isMended(id)
                && !flags[id]
                && scheduled[flagOf(id)]
                && scheduled[usualArm(id)]
                && uses[usualArm(id)] == 1;
    }

    int flagOf(int mended) {
        return flagOf(nodes, mended);
    }

    int usualArm(int id) {
        return nodes.get(id).operands().get(1);
    }

    /** Returns what a scheduled node reads in an ordinary row. */
    List<Integer> operands(int id) {
        List<Integer> operands = nodes.get(id).operands();
        return hasRareArm(nodes.get(id)) ? operands.subList(predicated ? 1 : 0, 2) : operands;
    }

    /** Returns the scheduled nodes that have a node among their {@link #operands}. */
    List<Integer> users(int id) {
        return users.getOrDefault(id, List.of());
    }

    /** Returns some nodes and all that they need, going no further back than the nodes that pass a test. */
    NavigableSet<Integer> reach(Collection<Integer> from, IntPredicate stop) {
        NavigableSet<Integer> reached = new TreeSet<>(from);
        for (Integer id = reached.floor(Integer.MAX_VALUE); id != null; id = reached.lower(id)) {
            if (!stop.test(id)) {
                reached.addAll(nodes.get(id).operands());
            }
        }
        return reached;
    }

    private static int flagOf(List<Node> nodes, int mended) {
        return nodes.get(nodes.get(mended).operands().get(0)).operands().get(1);
    }
}
