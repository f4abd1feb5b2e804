package io.gpuflux.internal.lambda;

import io.gpuflux.scheduler.internal.expr.Node;
import io.gpuflux.scheduler.internal.expr.Nodes;
import io.gpuflux.scheduler.internal.expr.Type;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.LongSummaryStatistics;

/**
 * Works out between which values an int node lies, whatever the row and the captured values (interval analysis). The
 * walk down a decision tree, for one, has only a few places to go at each level, and so needs no bounds check.
 */
final class Intervals {
    record Interval(long least, long greatest) {
        static final Interval ANY = new Interval(Integer.MIN_VALUE, Integer.MAX_VALUE);

        /** Returns the interval that holds some values, or any int if one of them would overflow. */
        static Interval around(long... values) {
            LongSummaryStatistics all = Arrays.stream(values).summaryStatistics();
            return all.getMin() < ANY.least || all.getMax() > ANY.greatest
                    ? ANY
                    : new Interval(all.getMin(), all.getMax());
        }
    }

    private final Nodes nodes;
    private final List<Interval> known = new ArrayList<>();

    Intervals(Nodes nodes) {
        this.nodes = nodes;
    }

    Interval of(int node) {
        while (known.size() <= node) {
            known.add(next(nodes.get(known.size())));
        }
        return known.get(node);
    }

    private Interval next(Node node) {
        if (node.type() == Type.INT && node instanceof Node.Constant constant) {
            return Interval.around(constant.bits());
        }
        if (node.type() != Type.INT
                || !(node instanceof Node.Apply apply)
                || apply.operands().size() < 2) {
            return Interval.ANY;
        }
        List<Integer> operands = apply.operands();
        Interval a = known.get(operands.get(operands.size() - 2));
        Interval b = known.get(operands.get(operands.size() - 1));
        return switch (apply.op()) {
            case SELECT -> Interval.around(a.least, a.greatest, b.least, b.greatest);
            case ADD -> Interval.around(a.least + b.least, a.greatest + b.greatest);
            case SUBTRACT -> Interval.around(a.least - b.greatest, a.greatest - b.least);
            case MULTIPLY ->
                Interval.around(a.least * b.least, a.least * b.greatest, a.greatest * b.least, a.greatest * b.greatest);
            case SHIFT_LEFT ->
                b.least == b.greatest
                        ? Interval.around(a.least << (b.least & 31), a.greatest << (b.least & 31))
                        : Interval.ANY;
            case AND -> b.least >= 0 ? Interval.around(0, b.greatest) : Interval.ANY;
            case MIN -> Interval.around(Math.min(a.least, b.least), Math.min(a.greatest, b.greatest));
            case MAX -> Interval.around(Math.max(a.least, b.least), Math.max(a.greatest, b.greatest));
            default -> Interval.ANY;
        };
    }
}
