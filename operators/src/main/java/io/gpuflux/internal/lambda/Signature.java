package io.gpuflux.internal.lambda;

import io.gpuflux.scheduler.internal.expr.Type;
import io.gpuflux.scheduler.internal.math.MathLibrary;
import java.util.List;
import java.util.stream.Stream;

/** What an operator passes to its lambda, what it takes back, and whose functions the lambda calls. */
record Signature(List<Shape> parameters, Shape result, MathLibrary math) {
    /** How a parameter or a result stands in an expression. */
    sealed interface Shape {}

    /** One column, or one result. */
    record Scalar(Type type) implements Shape {}

    /** The value's position within its array. */
    record Position() implements Shape {}

    /** A record of primitives, with a column or a result for each component. */
    record Components(Class<?> type) implements Shape {}

    /** An object, from which the lambda reads what it needs. */
    record Item(Class<?> type) implements Shape {}

    boolean takesItem() {
        return parameters.stream().anyMatch(Item.class::isInstance);
    }

    /** Returns the user's classes that it names. */
    Stream<Class<?>> classes() {
        return parameters.stream()
                .flatMap(shape -> shape instanceof Components state
                        ? Stream.of(state.type())
                        : shape instanceof Item item ? Stream.of(item.type()) : Stream.empty());
    }
}
