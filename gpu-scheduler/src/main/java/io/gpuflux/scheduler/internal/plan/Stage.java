package io.gpuflux.scheduler.internal.plan;

import io.gpuflux.scheduler.internal.bins.Binning;
import io.gpuflux.scheduler.internal.expr.Expression;
import java.util.List;

/** What one operator asks of a device. */
public sealed interface Stage {
    /** Replaces all columns by one. */
    record Map(Expression function) implements Stage {}

    /** Drops the rows for which a boolean expression is false. */
    record Filter(Expression predicate) implements Stage {}

    /** Multiplies a matrix by each array. */
    record Spmv(Csr matrix) implements Stage {}

    /**
     * Counts each column into its own bins. Always the last stage.
     *
     * @param unsignedBits if not 0, the columns are ints of which only this many low bits count
     */
    record Bin(List<Binning> binnings, int unsignedBits) implements Stage {
        public Bin(List<Binning> binnings) {
            this(binnings, 0);
        }

        public Bin {
            binnings = List.copyOf(binnings);
        }
    }
}
