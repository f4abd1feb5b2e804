package io.gpuflux.internal.lambda;

import java.math.BigDecimal;
import org.jspecify.annotations.Nullable;

/**
 * A path through the code, and the condition under which a row takes it. Branches form a tree.
 *
 * <p>Each side of a fork gets half of its parent's {@code share}. So when merged branches have shares that add up to an
 * ancestor's, they cover all of its rows, and their conditions need not be compared to prove it.
 */
final class Branch {
    private static final BigDecimal HALF = new BigDecimal("0.5");

    final @Nullable Branch parent;
    final int depth;
    final BigDecimal share;
    /** The node that is true for the rows that come here, given that they reached the parent. */
    final int condition;
    /** The node that is true for the rows that come here from the start of the lambda. */
    final int reached;

    Branch(Logic logic, @Nullable Branch parent, int condition, BigDecimal share) {
        this.parent = parent;
        this.depth = parent == null ? 0 : parent.depth + 1;
        this.share = share;
        this.condition = condition;
        this.reached = parent == null ? condition : logic.and(parent.reached, condition);
    }

    static Branch root(Logic logic) {
        return new Branch(logic, null, logic.always, BigDecimal.ONE);
    }

    /** Returns one of the two sides of a fork. */
    Branch side(Logic logic, int taken) {
        return new Branch(logic, this, taken, share.multiply(HALF));
    }
}
