package io.gpuflux.scheduler.internal.jvm.codegen;

import io.gpuflux.scheduler.internal.expr.Captures;
import io.gpuflux.scheduler.internal.expr.Table;
import io.gpuflux.scheduler.internal.plan.Batch;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** What the loops share while one batch runs. Generated code uses the members by name. */
public final class Pass {
    public final long[] scalars;
    public final Object[] tables;

    /** For a filter: an array of its element, as long as any piece. */
    @Nullable
    public Object survivors;

    /** For a body that is too long for one method. */
    @Nullable
    public Segments steps;

    /** For counting: one for each column. */
    public Counter[] counters = {};

    /** For bucketing: an array for each column, and how much of each is filled. */
    public int[][] codes = {};

    public double[][] values = {};
    public int filled;

    private boolean flagged;

    public Pass(Captures captures) {
        scalars = new long[captures.scalarCount()];
        Arrays.setAll(scalars, captures::scalar);
        tables = captures.tables().stream().map(Table::array).toArray();
    }

    public static Object array(Batch batch, int column, int piece) {
        return batch.columns().get(column).piece(piece);
    }

    /** Notes that Java would have thrown. */
    public void flag() {
        flagged = true;
    }

    public boolean flagged() {
        return flagged;
    }
}
