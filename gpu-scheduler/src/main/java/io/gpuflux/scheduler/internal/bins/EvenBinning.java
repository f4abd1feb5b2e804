package io.gpuflux.scheduler.internal.bins;

import static io.gpuflux.scheduler.internal.expr.Op.ADD;
import static io.gpuflux.scheduler.internal.expr.Op.AND;
import static io.gpuflux.scheduler.internal.expr.Op.LESS;
import static io.gpuflux.scheduler.internal.expr.Op.MULTIPLY;
import static io.gpuflux.scheduler.internal.expr.Op.OR;
import static io.gpuflux.scheduler.internal.expr.Op.REINTERPRET;
import static io.gpuflux.scheduler.internal.expr.Op.SHIFT_RIGHT_UNSIGNED;
import static io.gpuflux.scheduler.internal.expr.Op.SUBTRACT;

import io.gpuflux.scheduler.internal.expr.Arithmetic;
import io.gpuflux.scheduler.internal.expr.Element;
import io.gpuflux.scheduler.internal.expr.Nodes;
import io.gpuflux.scheduler.internal.expr.Table;
import io.gpuflux.scheduler.internal.expr.Type;

/**
 * Bins of equal width. A multiplication estimates the nearest edge, and one comparison with that edge decides between
 * the bins on its two sides.
 *
 * <p>The estimate never decreases as the sample grows. So if it is right for each edge itself, a sample between two
 * edges gets one of those two, and the result is exact. Where that fails (edges that coincide, a width or its
 * reciprocal that overflows), the edges are searched.
 *
 * <p>By the same reasoning, if the estimate is right for each edge to 20 binary places, then a sample whose estimate is
 * not a whole number lies strictly between two edges, and needs no lookup at all.
 */
public final class EvenBinning extends CachedBinning {
    /** Adding this to a small number rounds it to an integer, and leaves that in the low bits. */
    private static final double ROUNDER = 0x1p52;

    private static final int PLACES = 20;
    private static final double FINE_ROUNDER = ROUNDER / (1 << PLACES);

    private final int bins;
    private final double lower;
    private final double binsPerUnit;
    private final Table table;
    private final SearchBinning search;
    private final boolean estimable;
    private final boolean finelyEstimable;

    /** Takes time and memory in proportion to the number of bins. */
    public EvenBinning(EvenEdges even) {
        bins = even.bins();
        lower = even.edge(0);
        binsPerUnit = bins / (even.edge(bins) - lower);
        double[] edges = new double[bins + 1];
        boolean hitsEveryEdge = true;
        boolean hitsFinely = true;
        for (int i = 0; i <= bins; i++) {
            double edge = even.edge(i);
            hitsEveryEdge &= Math.rint((edge - lower) * binsPerUnit) == i;
            hitsFinely &= (edge - lower) * binsPerUnit + FINE_ROUNDER == i + FINE_ROUNDER;
            // Either zero minus -0.0 is 0.0, whose sign says "not below".
            edges[i] = edge == 0 ? -0.0 : edge;
        }
        estimable = hitsEveryEdge;
        finelyEstimable = hitsFinely;
        table = new Table(Element.DOUBLE, edges);
        search = SearchBinning.halfOpen(edges);
    }

    @Override
    public int codeLimit() {
        return FIRST_BUCKET + bins;
    }

    @Override
    public int likelySpan() {
        return bins;
    }

    @Override
    int withShortcut(CodeWriter writer, int code) {
        if (!estimable) {
            return code;
        }
        Nodes nodes = writer.nodes;
        int offset = nodes.apply(SUBTRACT, writer.asDouble(false), writer.argument(lower));
        int estimate = nodes.apply(MULTIPLY, offset, writer.argument(binsPerUnit));
        int fixedPoint = nodes.apply(REINTERPRET, nodes.apply(ADD, estimate, nodes.constant(FINE_ROUNDER)));
        // The range is data, so that the code does not depend on whether the shortcut holds.
        int outside = writer.negativeOutside(
                fixedPoint,
                Arithmetic.bits(FINE_ROUNDER),
                Arithmetic.bits(FINE_ROUNDER + (finelyEstimable ? bins : 0)));
        int fraction = nodes.apply(AND, fixedPoint, nodes.constant((1L << PLACES) - 1));
        int onEdge = nodes.apply(SUBTRACT, fraction, nodes.constant(1L));
        int bin = nodes.cast(Type.INT, nodes.apply(SHIFT_RIGHT_UNSIGNED, fixedPoint, nodes.constant(PLACES)));
        return writer.unlessNegative(
                nodes.apply(OR, outside, onEdge), nodes.apply(ADD, bin, nodes.constant(FIRST_BUCKET)), code);
    }

    @Override
    int finiteCode(CodeWriter writer) {
        if (!estimable) {
            return search.finiteCode(writer);
        }
        Nodes nodes = writer.nodes;
        int x = writer.asDouble(false);
        int first = nodes.constant(0.0);
        int last = writer.argument((double) bins);
        int offset = nodes.apply(SUBTRACT, x, writer.argument(lower));
        int estimate = nodes.apply(MULTIPLY, offset, writer.argument(binsPerUnit));
        // In this form each clamp is one instruction, and NaN becomes the first edge.
        estimate = nodes.select(nodes.apply(LESS, first, estimate), estimate, first);
        estimate = nodes.select(nodes.apply(LESS, estimate, last), estimate, last);
        int nearest = nodes.apply(REINTERPRET, nodes.apply(ADD, estimate, nodes.constant(ROUNDER)));
        int edge = nodes.lookup(nodes.table(table), nodes.cast(Type.INT, nearest));
        // The side is a coin toss, so it is taken from a sign bit, which no compiler turns into a branch.
        int below = writer.signBit(nodes.apply(SUBTRACT, x, edge));
        return writer.halfOpenCode(nodes.cast(Type.INT, nodes.apply(SUBTRACT, nearest, below)), bins);
    }
}
