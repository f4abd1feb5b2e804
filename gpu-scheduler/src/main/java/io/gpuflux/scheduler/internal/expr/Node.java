package io.gpuflux.scheduler.internal.expr;

import java.util.List;
import java.util.function.IntUnaryOperator;

/**
 * One step of a straight-line computation on one value. Nodes stand in a list and name their operands by position in
 * it, always an earlier one, so shared work is stated once and equality takes linear time.
 */
public sealed interface Node {
    /** Stands for a node that is not there. */
    int NONE = -1;

    Type type();

    default List<Integer> operands() {
        return List.of();
    }

    /** Returns the same step on operands that have moved. */
    default Node renumbered(IntUnaryOperator moves) {
        return this;
    }

    /** The stream's value in one column. */
    record Input(Type type, int column) implements Node {}

    /** The value's position within its array. */
    record Position() implements Node {
        @Override
        public Type type() {
            return Type.INT;
        }
    }

    /** A value that is part of the code. */
    record Constant(Type type, long bits) implements Node {}

    /** One of the {@link Captures#scalar scalars}, so that a new value needs no new code. Never a boolean. */
    record Argument(Type type, int slot) implements Node {}

    /** An entry of one of the {@link Captures#tables tables}. The index, an int, is always within the table. */
    record Lookup(Element element, int table, int index) implements Node {
        @Override
        public Type type() {
            return element.type();
        }

        @Override
        public List<Integer> operands() {
            return List.of(index);
        }

        @Override
        public Node renumbered(IntUnaryOperator moves) {
            return new Lookup(element, table, moves.applyAsInt(index));
        }
    }

    record Apply(Op op, Type type, List<Integer> operands) implements Node {
        public Apply {
            operands = List.copyOf(operands);
        }

        @Override
        public Node renumbered(IntUnaryOperator moves) {
            Integer[] moved = new Integer[operands.size()];
            for (int i = 0; i < moved.length; i++) {
                moved[i] = moves.applyAsInt(operands.get(i));
            }
            return new Apply(op, type, List.of(moved));
        }
    }
}
