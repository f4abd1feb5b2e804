package io.gpuflux.scheduler.internal.expr;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** The scalars and tables that nodes refer to by slot. They are kept apart so that new values need no new code. */
public final class Captures {
    public static final Captures NONE = new Captures(new long[0], List.of());

    private final long[] scalars;
    private final List<Table> tables;
    private final @Nullable Origin origin;

    /** The scalars are given as bits, and the caller must not change their array afterwards. */
    public Captures(long[] scalars, List<Table> tables) {
        this(scalars, tables, null);
    }

    private Captures(long[] scalars, List<Table> tables, @Nullable Origin origin) {
        this.scalars = scalars;
        this.tables = List.copyOf(tables);
        this.origin = origin;
    }

    /** Returns the same values with another {@link #origin}. */
    public Captures from(@Nullable Origin source) {
        return new Captures(scalars, tables, source);
    }

    /** Returns null if the values never change. */
    public @Nullable Origin origin() {
        return origin;
    }

    public int scalarCount() {
        return scalars.length;
    }

    public long scalar(int slot) {
        return scalars[slot];
    }

    public List<Table> tables() {
        return tables;
    }
}
