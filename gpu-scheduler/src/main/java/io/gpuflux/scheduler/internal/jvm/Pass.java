package io.gpuflux.scheduler.internal.jvm;

import io.gpuflux.scheduler.internal.expr.Captures;
import io.gpuflux.scheduler.internal.expr.Table;
import io.gpuflux.scheduler.internal.plan.Batch;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** What the loops share while one batch runs. Generated code uses the members by name. */
final class Pass {
    final long[] scalars;
    final Object[] tables;

    /** For a filter: an array of its element, as long as any piece. */
    @Nullable
    Object survivors;

    /** For a body that is too long for one method. */
    @Nullable
    Steps steps;

    /** For counting: one for each column. */
    Counter[] counters = {};

    /** For bucketing: an array for each column, and how much of each is filled. */
    int[][] codes = {};

    double[][] values = {};
    int filled;

    private boolean flagged;

    Pass(Captures captures) {
        scalars = new long[captures.scalarCount()];
        Arrays.setAll(scalars, captures::scalar);
        tables = captures.tables().stream().map(Table::array).toArray();
    }

    static Object array(Batch batch, int column, int piece) {
        return batch.columns().get(column).piece(piece);
    }

    /** Notes that Java would have thrown. */
    void flag() {
        flagged = true;
    }

    boolean flagged() {
        return flagged;
    }
}
