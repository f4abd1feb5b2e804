package io.gpuflux.scheduler.internal.jvm;

import io.gpuflux.scheduler.internal.bins.Binning;
import io.gpuflux.scheduler.internal.expr.Expression;
import io.gpuflux.scheduler.internal.expr.Nodes;
import io.gpuflux.scheduler.internal.expr.Op;
import io.gpuflux.scheduler.internal.expr.Type;
import java.util.List;

/** Buckets of width 1 from 0 on, so that a test chooses codes by choosing values. */
record UnitBins(int buckets) implements Binning {
    @Override
    public Expression code(Type sample) {
        Nodes nodes = new Nodes();
        int x = nodes.cast(Type.DOUBLE, nodes.input(sample, 0));
        int limit = nodes.cast(Type.DOUBLE, nodes.argument(Type.INT, buckets));
        int code = nodes.apply(Op.ADD, nodes.cast(Type.INT, x), nodes.constant(FIRST_BUCKET));
        code = nodes.select(nodes.apply(Op.LESS, x, limit), code, nodes.constant(OVERFLOW));
        code = nodes.select(nodes.apply(Op.LESS, x, nodes.constant(0.0)), nodes.constant(UNDERFLOW), code);
        code = nodes.select(
                nodes.apply(Op.EQUAL, x, nodes.constant(Double.POSITIVE_INFINITY)),
                nodes.constant(POSITIVE_INFINITY),
                code);
        code = nodes.select(
                nodes.apply(Op.EQUAL, x, nodes.constant(Double.NEGATIVE_INFINITY)),
                nodes.constant(NEGATIVE_INFINITY),
                code);
        return nodes.build(nodes.select(nodes.apply(Op.EQUAL, x, x), code, nodes.constant(NAN)), List.of());
    }

    @Override
    public int codeLimit() {
        return FIRST_BUCKET + buckets;
    }

    @Override
    public int likelySpan() {
        return buckets;
    }
}
