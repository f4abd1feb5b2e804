package io.gpuflux.scheduler.internal.device.codegen;

import io.gpuflux.scheduler.internal.expr.Node;
import io.gpuflux.scheduler.internal.expr.Op;
import io.gpuflux.scheduler.internal.expr.Type;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Finds the nodes that only the rare arm of one {@link Op#USUALLY} needs. */
final class RareWork {
    private static final int UNUSED = -2;
    private static final int ALWAYS = -1;

    /** For each node, the one whose rare arm it serves. */
    private final int[] owners;

    private final Map<Integer, List<Integer>> byOwner = new HashMap<>();

    RareWork(List<Node> nodes, List<Integer> roots) {
        owners = new int[nodes.size()];
        Arrays.fill(owners, UNUSED);
        roots.stream().filter(root -> root != Node.NONE).forEach(root -> owners[root] = ALWAYS);
        for (int id = owners.length - 1; id >= 0; id--) {
            owners[id] = Math.max(owners[id], ALWAYS);
            List<Integer> operands = nodes.get(id).operands();
            boolean putsOff = owners[id] == ALWAYS
                    && nodes.get(id) instanceof Node.Apply apply
                    && apply.op() == Op.USUALLY
                    && apply.type() != Type.BOOLEAN;
            for (int i = 0; i < operands.size(); i++) {
                int owner = putsOff && i == 2 ? id : owners[id];
                int operand = operands.get(i);
                owners[operand] = owners[operand] == UNUSED || owners[operand] == owner ? owner : ALWAYS;
            }
        }
        for (int id = 0; id < owners.length; id++) {
            byOwner.computeIfAbsent(owners[id], first -> new ArrayList<>()).add(id);
        }
    }

    boolean isPutOff(int node) {
        return owners[node] != ALWAYS;
    }

    /** Returns the nodes that wait for this one's rare arm, in order. */
    List<Integer> of(int node) {
        return byOwner.getOrDefault(node, List.of());
    }
}
