package io.gpuflux.internal.lambda;

import io.gpuflux.scheduler.internal.expr.Expression;
import io.gpuflux.scheduler.internal.expr.Node;

/** The limits on one lambda, which also bound the time that a refusal takes. */
final class TranslationBudget {
    private static final int MAX_NODES = 4_000;
    static final int MAX_ITERATIONS = 4_096;
    static final int MAX_CALL_DEPTH = 64;
    /** Higher than the limit above, since most nodes that are built turn out to be unused, and are dropped. */
    private static final int MAX_BUILT_NODES = 25 * MAX_NODES;

    private static final int MAX_INSTRUCTIONS = 250_000;

    private int instructions;
    private int iterations;

    /** Stops the translation at once. After a plain {@link Refusal} it goes on, to find more problems. */
    static final class Exceeded extends RuntimeException {
        private static final long serialVersionUID = 1L;

        final Refusal refusal;

        Exceeded(String problem) {
            this(
                    problem,
                    "Loops are unrolled and calls are inlined: shorten them, use a lookup table, or use an ordinary map.");
        }

        Exceeded(String problem, String advice) {
            super(problem, null, false, false);
            this.refusal = new Refusal(problem, advice);
        }
    }

    /** Starts another attempt. Instructions count across attempts, which bounds their number. */
    void restart() {
        iterations = 0;
    }

    void spendInstruction(int builtNodes) {
        if (++instructions > MAX_INSTRUCTIONS) {
            throw new Exceeded("takes more than " + MAX_INSTRUCTIONS + " instructions to unroll");
        }
        if (builtNodes > MAX_BUILT_NODES) {
            throw tooManyNodes();
        }
    }

    void spendIteration() {
        if (++iterations > MAX_ITERATIONS) {
            throw new Exceeded("loops more than " + MAX_ITERATIONS + " times");
        }
    }

    /** Refuses a finished translation that is too large for a kernel. */
    static void requireFit(Expression expression) {
        int tables = expression.captures().tables().size();
        if (tables > Lambdas.MAX_TABLES) {
            throw new Exceeded(
                    "reads " + tables + " arrays of primitives, where at most " + Lambdas.MAX_TABLES + " are allowed",
                    "Flatten them into one array, and compute the index.");
        }
        long columns =
                expression.nodes().stream().filter(Node.Input.class::isInstance).count();
        if (columns > Lambdas.MAX_COLUMNS) {
            throw new Exceeded(
                    "needs " + columns + " columns, where at most " + Lambdas.MAX_COLUMNS + " are allowed",
                    "Use mapVectors with a matrix, or Reactor's own filter or map.");
        }
        if (expression.nodes().size() > MAX_NODES) {
            throw tooManyNodes();
        }
    }

    private static Exceeded tooManyNodes() {
        return new Exceeded("has more than " + MAX_NODES + " operations");
    }
}
