package io.gpuflux.scheduler.internal.expr;

import java.util.ArrayList;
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

    /** Returns the same scalars and origin, with other tables. */
    public Captures with(List<Table> others) {
        return new Captures(scalars, others, origin);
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

    /** Returns these captures with each stand-in replaced by the table from the same source, if a batch has brought it. */
    public Captures filledFrom(List<Table> brought) {
        List<Table> filled = new ArrayList<>(tables);
        filled.replaceAll(table -> {
            int index = table.indexAmong(brought);
            return index < 0 ? table : brought.get(index);
        });
        return new Captures(scalars, filled);
    }
}
