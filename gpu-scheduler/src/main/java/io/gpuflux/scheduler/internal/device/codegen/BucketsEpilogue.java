package io.gpuflux.scheduler.internal.device.codegen;

import io.gpuflux.scheduler.internal.device.codegen.BufferLayout.Dimension;
import io.gpuflux.scheduler.internal.device.codegen.BufferLayout.Section;
import io.gpuflux.scheduler.internal.expr.Element;
import io.gpuflux.scheduler.internal.plan.Output;
import io.gpuflux.scheduler.internal.plan.Terminal;

/** Brings back every row's bucket code and summand, for the host to count. */
final class BucketsEpilogue extends TerminalEpilogue {
    private final Terminal.Histogram terminal;
    private final Section summands = section(Dimension.OUTPUT_ROWS, Double.BYTES);
    private final Section codes = section(Dimension.OUTPUT_ROWS, Integer.BYTES);

    BucketsEpilogue(Terminal.Histogram terminal) {
        super("buckets");
        this.terminal = terminal;
    }

    @Override
    public String row(BodyWriter kernel) {
        return kernel.store(Element.DOUBLE, summands, kernel.value(terminal.summand()))
                + kernel.store(Element.INT, codes, kernel.value(terminal.code()));
    }

    @Override
    Output read(Readback from) {
        int rows = from.plan().outputSize(from.batch());
        Output.Bucketed buckets = new Output.Bucketed(new int[rows], new double[rows]);
        from.view(codes).asIntBuffer().get(buckets.codes());
        from.view(summands).asDoubleBuffer().get(buckets.values());
        return buckets;
    }
}
