package io.gpuflux.internal.stream;

import io.gpuflux.scheduler.internal.plan.Csr;
import io.gpuflux.scheduler.internal.plan.Plan;
import java.util.List;

/**
 * Refuses the arrays whose lengths a subscription's plan cannot take. A matrix needs vectors of its width, and a scan as
 * many channels as the first frame brought it. Only upstream's thread uses it.
 */
final class LengthRule {
    private static final int NONE = -1;

    private Plan plan;
    private final boolean takesAny;
    private int accepted = NONE;

    /** The channels of each recurrence, once a frame has come. */
    private List<Integer> channels = List.of();

    LengthRule(Plan plan) {
        this.plan = plan;
        this.takesAny = !plan.grain().vector() && !plan.hasState();
    }

    /** Goes by a plan whose matrices may have other sizes. */
    void follow(Plan revised) {
        plan = revised;
        accepted = NONE;
    }

    void require(int length) {
        if (!takesAny && length != accepted) {
            check(length);
            accepted = length;
        }
    }

    private void check(int length) {
        int arriving = length;
        for (Csr matrix : plan.matrices()) {
            if (arriving != matrix.columns()) {
                throw new IllegalArgumentException("spmv needs vectors of length " + matrix.columns()
                        + ", the matrix's columns, but got one of length " + arriving);
            }
            arriving = matrix.rows();
        }
        List<Integer> now = plan.code().recurrences().keySet().stream()
                .map(body -> plan.channels(body, length))
                .toList();
        for (int scan = 0; scan < channels.size(); scan++) {
            if (!now.get(scan).equals(channels.get(scan))) {
                throw new IllegalArgumentException("fusedScan keeps a state for each position, so it needs arrays of"
                        + " one length. The first had length " + channels.get(scan) + ", but this one has length "
                        + now.get(scan));
            }
        }
        channels = now;
    }
}
