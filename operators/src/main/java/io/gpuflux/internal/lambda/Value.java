package io.gpuflux.internal.lambda;

/** What a local variable or an entry of the operand stack holds. */
sealed interface Value {
    /** A primitive. As in the JVM, a boolean is an int. */
    record Scalar(int node) implements Value {}

    /** A box that the lambda made. */
    record Boxed(Primitive primitive, int node) implements Value {}

    /** An object, or null, that was read when the operator was made. */
    record Reference(int step) implements Value {}

    /** The result of {@code lcmp} and its kin, kept apart so that the jump after it becomes one comparison. */
    record Comparison(int left, int right, boolean nanIsGreater) implements Value {}

    enum Opaque implements Value {
        /** Nothing, or different objects on different paths. */
        MIXED,
        /** The result of something that was refused. Its uses are not reported again. */
        REFUSED,
        /** The array in which JaCoCo records coverage. */
        PROBES
    }
}
