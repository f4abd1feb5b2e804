package io.gpuflux.scheduler.internal.expr;

import java.util.Locale;

/**
 * The type of a node. Where a value is held as a {@code long} of "bits", a boolean is 0 or 1, an int is sign-extended,
 * a float is its raw bits sign-extended, and a double is its raw bits.
 */
public enum Type {
    BOOLEAN,
    INT,
    LONG,
    FLOAT,
    DOUBLE;

    public boolean isFloating() {
        return this == FLOAT || this == DOUBLE;
    }

    /** Returns the name of the type in Java. */
    public String keyword() {
        return name().toLowerCase(Locale.ROOT);
    }
}
