package io.gpuflux.scheduler.internal.jvm.codegen;

import io.gpuflux.scheduler.internal.expr.Node;
import java.util.ArrayList;
import java.util.List;

/**
 * Nodes, and what is wanted of them.
 *
 * @param results the nodes whose value in each row is wanted. A boolean comes as an int that is 0 or 1
 * @param gate the boolean among the results where the others are wanted only if it is true, or {@link Node#NONE}
 * @param failed the node that says whether Java would have thrown, or {@link Node#NONE}
 */
public record Computation(List<Node> nodes, List<Integer> results, int gate, int failed) {
    /** Returns the results and {@link #failed}, if there is one. */
    List<Integer> roots() {
        List<Integer> roots = new ArrayList<>(results);
        if (failed != Node.NONE) {
            roots.add(failed);
        }
        return roots;
    }
}
