package io.gpuflux.internal.lambda;

/** What a local variable or an entry of the operand stack holds. */
sealed interface Value {
    /** A primitive. As in the JVM, a boolean is an int. */
    record Scalar(int node) implements Value {}

    /** A box that the lambda made. */
    record Boxed(Primitive primitive, int node) implements Value {}

    /** An object, or null, that was read when the operator was made. */
    record Reference(int step) implements Value {}

    /** A record or an array that the lambda made. */
    record Local(LocalObject object) implements Value {}

    /** The item, or an object inside it, which may be null. */
    record Item(ItemPath path) implements Value {}

    /** A string or a lambda that a kernel cannot make. That matters only if it is used, other than for an exception. */
    record Unmade(Refusal refusal) implements Value {}

    /** One of two objects, by a condition. Either may be a choice itself. An operation on it is applied to both. */
    record Choice(int condition, Value ifTrue, Value ifFalse, int options) implements Value {
        static final int MAX_OPTIONS = 256;
    }

    /** Returns how many objects this may be, which is 0 if it is no object. */
    default int options() {
        boolean isObject = this instanceof Reference
                || this instanceof Boxed
                || this instanceof Local
                || this instanceof Item
                || this instanceof Unmade;
        return isObject ? 1 : 0;
    }

    /** The result of {@code lcmp} and its kin, kept apart so that the jump after it becomes one comparison. */
    record Comparison(int left, int right, boolean nanIsGreater) implements Value {}

    enum Opaque implements Value {
        /** An unset variable, or one whose values on different branches cannot be merged. */
        MIXED,
        /** The result of something that was refused. Its uses are not reported again. */
        REFUSED,
        /** The result of something that throws for every row that gets to it. The code after it is not followed. */
        THROWN,
        /** The array in which JaCoCo records coverage. */
        PROBES
    }
}
