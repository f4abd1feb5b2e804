package io.gpuflux.scheduler.internal.plan;

import io.gpuflux.scheduler.internal.expr.Node;
import java.util.List;
import java.util.function.IntUnaryOperator;

/**
 * One result that a body ends in, stated as positions among the body's nodes. A back end has one class for each kind,
 * and gives an {@link Output} for each terminal.
 */
public sealed interface Terminal {
    /** Returns the boolean that says whether a row counts, or {@link Node#NONE} if every row does. */
    int mask();

    /** Returns the nodes that it names. Some may be {@link Node#NONE}. */
    List<Integer> roots();

    Terminal renumbered(IntUnaryOperator moved);

    /** A value for every row, as {@link Output.Arrays}. */
    record Values(int value) implements Terminal {
        @Override
        public int mask() {
            return Node.NONE;
        }

        @Override
        public List<Integer> roots() {
            return List.of(value);
        }

        @Override
        public Terminal renumbered(IntUnaryOperator moved) {
            return new Values(moved.applyAsInt(value));
        }
    }

    /** The values of the rows that the filters keep, in order, as {@link Output.Arrays}, or if indexed {@link Output.Selected}. */
    record Survivors(int mask, int value, boolean indexed) implements Terminal {
        public Survivors(int mask, int value) {
            this(mask, value, false);
        }

        @Override
        public List<Integer> roots() {
            return List.of(mask, value);
        }

        @Override
        public Terminal renumbered(IntUnaryOperator moved) {
            return new Survivors(moved.applyAsInt(mask), moved.applyAsInt(value), indexed);
        }
    }

    /**
     * A column counted into bins, as {@link Output.Counted}, {@link Output.Tallied} or {@link Output.Bucketed}.
     *
     * @param slot which of the plan's binnings it uses. Binnings are data, so they are no part of the code
     * @param sample the value that is counted, as a double
     * @param bucket the sample's bucket code as a long, the size in which it is computed
     * @param code that code as an int, or that for a dropped row where the mask is false
     * @param summand the sample, or NaN where a sum, a minimum and a maximum leave it out: if it is dropped or not finite
     */
    record Histogram(int slot, int mask, int sample, int bucket, int code, int summand) implements Terminal {
        @Override
        public List<Integer> roots() {
            return List.of(mask, sample, bucket, code, summand);
        }

        @Override
        public Terminal renumbered(IntUnaryOperator moved) {
            return new Histogram(
                    slot,
                    moved.applyAsInt(mask),
                    moved.applyAsInt(sample),
                    moved.applyAsInt(bucket),
                    moved.applyAsInt(code),
                    moved.applyAsInt(summand));
        }
    }

    /** How many rows count, as {@link Output.Totalled} or {@link Output.Marked}. */
    record Count(int mask) implements Terminal {
        @Override
        public List<Integer> roots() {
            return List.of(mask);
        }

        @Override
        public Terminal renumbered(IntUnaryOperator moved) {
            return new Count(moved.applyAsInt(mask));
        }
    }

    /**
     * The {@link Moments} of a column, as {@link Output.Summarized} or {@link Output.Sampled}.
     *
     * @param sample the value, as a double
     * @param marked the sample as {@link Output.Sampled} holds it
     * @param ofEach whether each piece has its own moments, which then always come as {@link Output.Summarized}
     */
    record Stats(int mask, int sample, int marked, boolean ofEach) implements Terminal {
        @Override
        public List<Integer> roots() {
            return List.of(mask, sample, marked);
        }

        @Override
        public Terminal renumbered(IntUnaryOperator moved) {
            return new Stats(moved.applyAsInt(mask), moved.applyAsInt(sample), moved.applyAsInt(marked), ofEach);
        }
    }
}
