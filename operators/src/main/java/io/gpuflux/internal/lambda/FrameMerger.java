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
 * Merges the frames that reach one instruction, so that the code after it is translated once (if-conversion). Frames
 * move up the tree of branches, the deepest first, and two are merged at their common ancestor. So the selections that
 * result are nested like the source's if statements.
 */
final class FrameMerger {
    private final Logic logic;

    /** A frame that covers part of a branch: the rows for which both {@code first} and {@code rest} hold. */
    private record Partial(StackFrame frame, int first, int rest, BigDecimal share) {}

    FrameMerger(Logic logic) {
        this.logic = logic;
    }

    /** Returns one frame that covers the rows of all these, which must not be used again. */
    StackFrame merge(List<StackFrame> frames) {
        Map<Branch, Partial> partials = new HashMap<>();
        PriorityQueue<Branch> deepest = new PriorityQueue<>(Comparator.comparingInt(branch -> -branch.depth));
        for (StackFrame frame : frames) {
            partials.put(frame.branch, new Partial(frame, logic.always, logic.always, frame.branch.share));
            deepest.add(frame.branch);
        }
        while (true) {
            Branch branch = deepest.remove();
            Partial partial = Objects.requireNonNull(partials.remove(branch));
            boolean whole = partial.share().compareTo(branch.share) == 0;
            int rows = whole ? logic.always : rows(partial);
            if (deepest.isEmpty()) {
                partial.frame().branch = whole ? branch : new Branch(logic, branch, rows, partial.share());
                return partial.frame();
            }
            Branch parent = Objects.requireNonNull(branch.parent);
            if (!partials.containsKey(parent)) {
                deepest.add(parent);
            }
            partials.merge(
                    parent, new Partial(partial.frame(), branch.condition, rows, partial.share()), this::combine);
        }
    }

    private int rows(Partial partial) {
        return logic.and(partial.first(), partial.rest());
    }

    private Partial combine(Partial a, Partial b) {
        boolean opposite = logic.areOpposite(a.first(), b.first());
        if (!opposite && logic.areOpposite(rows(a), b.first())) {
            return combine(new Partial(a.frame(), rows(a), logic.always, a.share()), b);
        }
        if (!opposite && logic.areOpposite(rows(b), a.first())) {
            return combine(b, a);
        }
        int isA = opposite ? a.first() : rows(a);
        StackFrame frame = a.frame();
        Arrays.setAll(frame.locals, slot -> select(isA, frame.locals[slot], b.frame().locals[slot]));
        for (int i = 0; i < frame.stack.size(); i++) {
            frame.stack.set(i, select(isA, frame.stack.get(i), b.frame().stack.get(i)));
        }
        int rows = opposite ? logic.select(isA, a.rest(), b.rest()) : logic.or(isA, rows(b));
        return new Partial(frame, rows, logic.always, a.share().add(b.share()));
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
        } else if (a instanceof Value.Local x
                && b instanceof Value.Local y
                && x.object().type == y.object().type
                && x.object().isFlatRecord()
                && y.object().isFlatRecord()) {
            Value[] slots = new Value[x.object().slots.length];
            Arrays.setAll(slots, slot -> select(condition, x.object().slots[slot], y.object().slots[slot]));
            return new Value.Local(new LocalObject(x.object().type, logic.always, slots));
        } else if (a.options() > 0 && b.options() > 0 && a.options() + b.options() <= Value.Choice.MAX_OPTIONS) {
            return new Value.Choice(condition, a, b, a.options() + b.options());
        }
        return a == Value.Opaque.REFUSED || b == Value.Opaque.REFUSED ? Value.Opaque.REFUSED : Value.Opaque.MIXED;
    }
}
