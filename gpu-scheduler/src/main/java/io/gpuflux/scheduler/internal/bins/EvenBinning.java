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
    private final double inverseWidth;
    private final Table table;
    private final SearchBinning search;
    private final boolean estimable;
    private final boolean finelyEstimable;

    /** Takes time and memory in proportion to the number of bins. */
    public EvenBinning(EvenEdges even) {
        super(FIRST_BUCKET + even.bins(), even.bins());
        bins = even.bins();
        lower = even.edge(0);
        inverseWidth = bins / (even.edge(bins) - lower);
        double[] edges = new double[bins + 1];
        boolean hitsEveryEdge = true;
        boolean hitsFinely = true;
        for (int i = 0; i <= bins; i++) {
            double edge = even.edge(i);
            hitsEveryEdge &= Math.rint((edge - lower) * inverseWidth) == i;
            hitsFinely &= (edge - lower) * inverseWidth + FINE_ROUNDER == i + FINE_ROUNDER;
            // A zero edge is stored as -0.0: both zeros minus -0.0 give 0.0, whose sign bit means "not below".
            edges[i] = edge == 0 ? -0.0 : edge;
        }
        estimable = hitsEveryEdge;
        finelyEstimable = hitsFinely;
        table = new Table(Element.DOUBLE, edges);
        search = SearchBinning.halfOpen(edges);
    }

    @Override
    int write(BinningWriter writer) {
        if (!estimable) {
            return search.write(writer);
        }
        Nodes nodes = writer.nodes;
        int x = writer.asDouble(false);
        int offset = nodes.apply(SUBTRACT, x, writer.argument(lower));
        int estimate = nodes.apply(MULTIPLY, offset, writer.argument(inverseWidth));
        int fixedPoint = nodes.apply(REINTERPRET, nodes.apply(ADD, estimate, nodes.constant(FINE_ROUNDER)));
        int fraction = nodes.apply(AND, fixedPoint, nodes.constant((1L << PLACES) - 1));
        // Whatever is below the first edge becomes a large number here, so one comparison tests both ends.
        int bin = nodes.apply(
                SHIFT_RIGHT_UNSIGNED,
                nodes.apply(SUBTRACT, fixedPoint, nodes.constant(Arithmetic.bits(FINE_ROUNDER))),
                nodes.constant(PLACES));
        // The limit is an argument, so bins that cannot use the shortcut share the same kernel.
        int pastLast = nodes.apply(SUBTRACT, nodes.argument(Type.LONG, finelyEstimable ? bins - 1 : -1), bin);
        return writer.withShortcut(
                nodes.apply(OR, pastLast, nodes.apply(SUBTRACT, fraction, nodes.constant(1L))),
                nodes.apply(ADD, bin, nodes.constant((long) FIRST_BUCKET)),
                besideNearestEdge(writer, x, estimate));
    }

    private int besideNearestEdge(BinningWriter writer, int x, int estimate) {
        Nodes nodes = writer.nodes;
        int first = nodes.constant(0.0);
        int last = writer.argument((double) bins);
        // In this form each clamp is one instruction, and NaN becomes the first edge.
        int clamped = nodes.select(nodes.apply(LESS, first, estimate), estimate, first);
        clamped = nodes.select(nodes.apply(LESS, clamped, last), clamped, last);
        int nearest = nodes.apply(REINTERPRET, nodes.apply(ADD, clamped, nodes.constant(ROUNDER)));
        int edge = nodes.lookup(nodes.table(table), nodes.cast(Type.INT, nearest));
        // A branch on the side of the edge would be mispredicted half the time, so a sign bit is used instead.
        int below = writer.signBit(nodes.apply(SUBTRACT, x, edge));
        return writer.halfOpenCode(nodes.cast(Type.INT, nodes.apply(SUBTRACT, nearest, below)), bins);
    }
}
