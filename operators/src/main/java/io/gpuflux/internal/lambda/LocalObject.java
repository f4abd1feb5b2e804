package io.gpuflux.internal.lambda;

import java.util.Arrays;

/**
 * A record or an array that the lambda made. A kernel has no such object, only a value for each of its slots (scalar
 * replacement). It is compared by identity.
 */
final class LocalObject {
    final Class<?> type;

    /** The node that is true for the rows that made it. No other row can see it. */
    final int reached;

    /** The components or the entries, as they are at the instruction that is being translated. */
    final Value[] slots;

    LocalObject(Class<?> type, int reached, Value[] slots) {
        this.type = type;
        this.reached = reached;
        this.slots = slots;
    }

    /** Whether it is a record of primitives. Those never change, so a choice between two can be made slot by slot. */
    boolean isFlatRecord() {
        return type.isRecord() && Arrays.stream(slots).allMatch(Value.Scalar.class::isInstance);
    }
}
