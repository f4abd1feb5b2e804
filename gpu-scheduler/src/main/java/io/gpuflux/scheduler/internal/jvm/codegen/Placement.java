package io.gpuflux.scheduler.internal.jvm.codegen;

import io.gpuflux.scheduler.internal.expr.Node;
import io.gpuflux.scheduler.internal.expr.Op;
import io.gpuflux.scheduler.internal.expr.Type;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Turns straight-line nodes back into nested blocks, so that nothing is computed for a branch that is not taken. Each
 * arm of a select is a block, and so is the right side of a boolean and or or. A node with one use is computed at that
 * use; any other at the start of the innermost block that holds all of its uses.
 */
final class Placement {
    static final class Block {
        private final @Nullable Block parent;
        private final int depth;
        private final Deque<Integer> shared = new ArrayDeque<>();

        private Block(@Nullable Block parent) {
            this.parent = parent;
            this.depth = parent == null ? 0 : parent.depth + 1;
        }

        /** Returns the nodes to compute on entry, in order. */
        Iterable<Integer> shared() {
            return shared;
        }
    }

    private record Operand(int node, int index) {}

    private final Block row = new Block(null);
    private final Block gated = new Block(row);
    private final Map<Operand, Block> arms = new HashMap<>();
    private final NavigableMap<Integer, Block> homes = new TreeMap<>();
    private final Map<Integer, Integer> uses = new HashMap<>();

    /**
     * Places what the roots need.
     *
     * @param gatedRoots the roots that are needed only for some rows
     */
    Placement(List<Node> nodes, List<Integer> roots, List<Integer> gatedRoots) {

        roots.forEach(root -> use(root, row));
        gatedRoots.forEach(root -> use(root, gated));
        // A node's uses all come after it, so going backwards its home is known by the time it is reached.
        for (var next = homes.lastEntry(); next != null; next = homes.lowerEntry(next.getKey())) {
            int id = next.getKey();
            if (!nodes.get(id).operands().isEmpty()) {
                place(id, nodes.get(id), next.getValue());
            }
        }
    }

    boolean everyRowNeeds(int node) {
        return row.equals(homes.get(node));
    }

    /** Returns the outermost block. */
    Block row() {
        return row;
    }

    /** Returns the block of the gated roots. */
    Block gated() {
        return gated;
    }

    /** Returns the block of an operand that is not always needed. */
    Block arm(int node, int operand) {
        return Objects.requireNonNull(arms.get(new Operand(node, operand)));
    }

    private void place(int id, Node node, Block home) {
        if (uses.getOrDefault(id, 0) > 1) {
            home.shared.addFirst(id);
        }

        for (int index = 0; index < node.operands().size(); index++) {
            Block block = home;
            if (index > 0 && branches(node)) {
                block = new Block(home);
                arms.put(new Operand(id, index), block);
            }
            use(node.operands().get(index), block);
        }
    }

    private void use(int node, Block block) {
        uses.merge(node, 1, Integer::sum);
        homes.merge(node, block, Placement::enclosing);
    }

    private static Block enclosing(Block a, Block b) {
        Block deeper = a.depth >= b.depth ? a : b;
        Block other = a.depth >= b.depth ? b : a;
        return a.equals(b) || deeper.parent == null ? deeper : enclosing(deeper.parent, other);
    }

    private static boolean branches(Node node) {
        return node instanceof Node.Apply apply
                && (apply.op().selects()
                        || (apply.type() == Type.BOOLEAN && (apply.op() == Op.AND || apply.op() == Op.OR)));
    }
}
