package io.gpuflux.internal.lambda;

import java.math.BigDecimal;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.PriorityQueue;

/**
 * Merges the frames that meet at one instruction, so that the code after it is translated once. Frames climb the tree
 * of branches, the deepest first, and merge where they meet. That gives selections nested as the source's are.
 */
final class Join {
    private final Logic logic;

    /** A frame on its way up, which holds those rows of some branch for which {@code first && rest}. */
    private record Climber(Frame frame, int first, int rest, BigDecimal share) {}

    Join(Logic logic) {
        this.logic = logic;
    }

    /** Returns one frame for the rows of all. The given ones are used up. */
    Frame of(List<Frame> frames) {
        Map<Branch, Climber> climbers = new HashMap<>();
        PriorityQueue<Branch> deepest = new PriorityQueue<>(Comparator.comparingInt(branch -> -branch.depth));
        for (Frame frame : frames) {
            climbers.put(frame.branch, new Climber(frame, logic.always, logic.always, frame.branch.share));
            deepest.add(frame.branch);
        }
        while (true) {
            Branch branch = deepest.remove();
            Climber climber = Objects.requireNonNull(climbers.remove(branch));
            boolean whole = climber.share().compareTo(branch.share) == 0;
            int rows = whole ? logic.always : rows(climber);
            if (deepest.isEmpty()) {
                climber.frame().branch = whole ? branch : new Branch(logic, branch, rows, climber.share());
                return climber.frame();
            }
            Branch parent = Objects.requireNonNull(branch.parent);
            if (!climbers.containsKey(parent)) {
                deepest.add(parent);
            }
            climbers.merge(parent, new Climber(climber.frame(), branch.condition, rows, climber.share()), this::merge);
        }
    }

    private int rows(Climber climber) {
        return logic.and(climber.first(), climber.rest());
    }

    private Climber merge(Climber a, Climber b) {
        boolean opposite = logic.areOpposite(a.first(), b.first());
        if (!opposite && logic.areOpposite(rows(a), b.first())) {
            return merge(new Climber(a.frame(), rows(a), logic.always, a.share()), b);
        }
        if (!opposite && logic.areOpposite(rows(b), a.first())) {
            return merge(b, a);
        }
        int isA = opposite ? a.first() : rows(a);
        Frame frame = a.frame();
        Arrays.setAll(frame.locals, slot -> select(isA, frame.locals[slot], b.frame().locals[slot]));
        for (int i = 0; i < frame.stack.size(); i++) {
            frame.stack.set(i, select(isA, frame.stack.get(i), b.frame().stack.get(i)));
        }
        int rows = opposite ? logic.select(isA, a.rest(), b.rest()) : logic.or(isA, rows(b));
        return new Climber(frame, rows, logic.always, a.share().add(b.share()));
    }

    /** Returns {@code condition ? a : b}. */
    Value select(int condition, Value a, Value b) {
        if (a.equals(b) || b == Value.Opaque.THROWN) {
            return a;
        } else if (a == Value.Opaque.THROWN) {
            return b;
        } else if (a instanceof Value.Scalar x
                && b instanceof Value.Scalar y
                && logic.nodes.type(x.node()) == logic.nodes.type(y.node())) {
            return new Value.Scalar(logic.select(condition, x.node(), y.node()));
        } else if (a instanceof Value.Boxed x && b instanceof Value.Boxed y && x.primitive() == y.primitive()) {
            return new Value.Boxed(x.primitive(), logic.select(condition, x.node(), y.node()));
        } else if (a.options() > 0 && b.options() > 0 && a.options() + b.options() <= Value.Choice.MAX_OPTIONS) {
            return new Value.Choice(condition, a, b, a.options() + b.options());
        }
        return a == Value.Opaque.REFUSED || b == Value.Opaque.REFUSED ? Value.Opaque.REFUSED : Value.Opaque.MIXED;
    }
}
