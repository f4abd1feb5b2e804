package io.gpuflux.scheduler.internal.expr;

import java.util.List;

/** The data that nodes refer to by slot. It is kept apart from them so that code can be cached without it. */
public final class Captures {
    public static final Captures NONE = new Captures(new long[0], List.of());

    private final long[] scalars;
    private final List<Table> tables;

    /** Takes over the scalars, given as bits. */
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
