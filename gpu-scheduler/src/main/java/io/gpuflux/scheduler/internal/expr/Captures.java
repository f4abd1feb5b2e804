package io.gpuflux.scheduler.internal.expr;

import java.util.List;

/** The scalars and tables that nodes refer to by slot. They are kept apart so that new values need no new code. */
public final class Captures {
    public static final Captures NONE = new Captures(new long[0], List.of());

    private final long[] scalars;
    private final List<Table> tables;

    /** The scalars are given as bits, and the caller must not change their array afterwards. */
    public Captures(long[] scalars, List<Table> tables) {
        this.scalars = scalars;
        this.tables = List.copyOf(tables);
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
