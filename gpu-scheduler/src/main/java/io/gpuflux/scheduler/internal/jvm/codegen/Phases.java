package io.gpuflux.scheduler.internal.jvm.codegen;

import io.gpuflux.scheduler.internal.expr.Node;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Splits a row's work into phases, each of which gets its own loop over a block of rows. A phase ends at each
 * transcendental function that every row needs.
 *
 * <p>Those functions are long chains of dependent instructions, behind a call that spills every register. Called in a
 * loop that does little else, one row's call overlaps the next row's, and the last loop keeps its state in registers.
 */
public final class Phases {
    /** Each phase is a loop for HotSpot to compile and has arrays to keep in the cache. */
    private static final int MOST_PHASES = 16;

    private final int[] phaseOf;
    private final boolean[] carried;
    private final int last;

    public Phases(List<Node> nodes, List<Integer> roots, List<Integer> gatedRoots) {
        Placement placement = new Placement(nodes, id -> true, roots, gatedRoots);
        // The last node is a result, after which nothing is left to do.
        int[] ends = IntStream.range(0, nodes.size() - 1)
                .filter(id -> nodes.get(id) instanceof Node.Apply apply
                        && apply.op().isTranscendental()
                        && placement.everyRowNeeds(id))
                .limit(MOST_PHASES - 1)
                .toArray();
        last = ends.length;
        phaseOf = new int[nodes.size()];
        Arrays.fill(phaseOf, last);
        for (int phase = 0; phase < last; phase++) {
            phaseOf[ends[phase]] = phase;
        }
        for (int id = nodes.size() - 1; id >= 0; id--) {
            for (int operand : nodes.get(id).operands()) {
                phaseOf[operand] = Math.min(phaseOf[operand], phaseOf[id]);
            }
        }
        carried = new boolean[nodes.size()];
        for (int id = 0; id < nodes.size(); id++) {
            for (int operand : nodes.get(id).operands()) {
                carried[operand] |= phaseOf[operand] < phaseOf[id];
            }
        }
        Stream.concat(roots.stream(), gatedRoots.stream()).forEach(root -> carried[root] |= phaseOf[root] < last);
        for (int id = 0; id < nodes.size(); id++) {
            carried[id] &= !nodes.get(id).operands().isEmpty();
        }
    }

    /** Returns the phase that hands the results to the terminal, which is 0 if there is no other. */
    public int last() {
        return last;
    }

    public IntPredicate nodesOf(int phase) {
        return id -> phaseOf[id] == phase;
    }

    /** Returns the nodes that a phase computes for later ones. */
    public List<Integer> results(int phase) {
        return IntStream.range(0, carried.length)
                .filter(id -> carried[id] && phaseOf[id] == phase)
                .boxed()
                .toList();
    }
}
