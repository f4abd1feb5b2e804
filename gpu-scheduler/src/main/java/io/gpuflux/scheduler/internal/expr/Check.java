package io.gpuflux.scheduler.internal.expr;

import java.util.List;
import java.util.function.IntUnaryOperator;

/**
 * A place where Java throws.
 *
 * @param failed the boolean node that is true when Java reaches this place and throws, given that no earlier check did
 * @param details the nodes whose values the exception's message needs
 * @param trace the place in the user's code and the calls that led there, innermost first. It is empty if the
 *     exception comes with its own
 */
public record Check(int failed, Thrower thrower, List<Integer> details, List<StackTraceElement> trace) {
    public Check {
        details = List.copyOf(details);
        trace = List.copyOf(trace);
    }

    /** Returns the same check on nodes that have moved. */
    public Check renumbered(IntUnaryOperator moves) {
        return new Check(
                moves.applyAsInt(failed),
                thrower,
                details.stream().map(moves::applyAsInt).toList(),
                trace);
    }

    /** Makes Java's exception. */
    public interface Thrower {
        /** Returns a new exception, given the bits of the details. */
        RuntimeException exception(long[] details);
    }
}
