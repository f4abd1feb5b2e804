package io.gpuflux.scheduler.internal.plan;

import io.gpuflux.scheduler.internal.bins.Binning;
import io.gpuflux.scheduler.internal.expr.Expression;
import io.gpuflux.scheduler.internal.sparse.Csr;
import java.util.List;

/** What one operator asks of a device. */
public sealed interface Stage {
    /** Replaces all columns by one. */
    record Map(Expression function) implements Stage {}

    /** Drops the rows for which a boolean expression is false. */
    record Filter(Expression predicate) implements Stage {}

    /** Multiplies a matrix by each array. */
    record Spmv(Csr matrix) implements Stage {}

    /** Counts each column into its own bins. Always the last stage. */
    record Bin(List<Binning> binnings) implements Stage {
        public Bin {
            binnings = List.copyOf(binnings);
        }
    }
}
