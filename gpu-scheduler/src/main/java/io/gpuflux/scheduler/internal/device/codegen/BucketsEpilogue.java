package io.gpuflux.scheduler.internal.device.codegen;

import io.gpuflux.scheduler.internal.device.codegen.BufferLayout.Dimension;
import io.gpuflux.scheduler.internal.device.codegen.BufferLayout.Section;
import io.gpuflux.scheduler.internal.expr.Element;
import io.gpuflux.scheduler.internal.plan.Output;
import io.gpuflux.scheduler.internal.plan.Terminal;
import java.util.List;

/** Brings back every row's bucket code and summand, for the host to count. */
final class BucketsEpilogue implements TerminalEpilogue {
    private final Terminal.Histogram terminal;
    private final Section summands;
    private final Section codes;

    BucketsEpilogue(Terminal.Histogram terminal, int index) {
        this.terminal = terminal;
        this.summands = new Section("summands" + index, Dimension.OUTPUT_ROWS, Double.BYTES);
        this.codes = new Section("codes" + index, Dimension.OUTPUT_ROWS, Integer.BYTES);
    }

    @Override
    public String kind() {
        return "buckets";
    }

    @Override
    public List<Section> sections() {
        return List.of(summands, codes);
    }

    @Override
    public String row(BodyWriter kernel) {
        return kernel.store(Element.DOUBLE, summands, kernel.value(terminal.summand()))
                + kernel.store(Element.INT, codes, kernel.value(terminal.code()));
    }

    @Override
    public Output read(Readback from) {
        int rows = from.plan().outputSize(from.batch());
        Output.Bucketed buckets = new Output.Bucketed(new int[rows], new double[rows]);
        from.view(codes).asIntBuffer().get(buckets.codes());
        from.view(summands).asDoubleBuffer().get(buckets.values());
        return buckets;
    }
}
