package io.gpuflux.internal.lambda;

import java.math.BigDecimal;
import org.jspecify.annotations.Nullable;

/**
 * The rows that get to some place in the code. Branches form a tree. A fork gives each side half of its share, so
 * branches whose shares add up to an ancestor's are all of that ancestor, whatever their conditions look like.
 */
final class Branch {
    private static final BigDecimal HALF = new BigDecimal("0.5");

    final @Nullable Branch parent;
    final int depth;
    final BigDecimal share;
    /** Which of the parent's rows get here. */
    final int condition;
    /** Which of all rows get here. */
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
