package io.gpuflux.scheduler.internal.expr;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Finds the checks that are enough to tell whether a row fails, though not how. An unrolled loop over an array tests its
 * length against every index, and if it is too short for any of them, it is for the highest.
 */
public final class SufficientChecks {
    /** The test {@code length <= index} of a constant index, for the rows where another node is true, or for all. */
    private record Bound(int rows, int length) {}

    private SufficientChecks() {}

    public static List<Check> among(List<Check> checks, List<Node> nodes) {
        Map<Object, Check> kept = new LinkedHashMap<>();
        Map<Bound, Long> highest = new HashMap<>();
        for (Check check : checks) {
            Node failed = nodes.get(check.failed());
            boolean inBranch = is(Op.AND, failed);
            Node test = inBranch ? nodes.get(failed.operands().get(1)) : failed;
            if (is(Op.LESS_OR_EQUAL, test)
                    && nodes.get(test.operands().get(1)) instanceof Node.Constant index
                    && index.type() == Type.INT) {
                Bound bound = new Bound(
                        inBranch ? failed.operands().get(0) : Node.NONE,
                        test.operands().get(0));
                if (highest.merge(bound, index.bits(), Math::max) == index.bits()) {
                    kept.put(bound, check);
                }
            } else {
                kept.put(check.failed(), check);
            }
        }
        return List.copyOf(kept.values());
    }

    private static boolean is(Op op, Node node) {
        return node instanceof Node.Apply apply && apply.op() == op;
    }
}
