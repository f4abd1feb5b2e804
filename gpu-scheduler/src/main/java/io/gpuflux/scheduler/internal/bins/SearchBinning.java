package io.gpuflux.scheduler.internal.bins;

import static io.gpuflux.scheduler.internal.expr.Op.ADD;
import static io.gpuflux.scheduler.internal.expr.Op.LESS;
import static io.gpuflux.scheduler.internal.expr.Op.LESS_OR_EQUAL;

import io.gpuflux.scheduler.internal.expr.Element;
import io.gpuflux.scheduler.internal.expr.Nodes;
import io.gpuflux.scheduler.internal.expr.Op;
import io.gpuflux.scheduler.internal.expr.Table;

/** Bins by an unrolled binary search. Layouts whose numbers of edges have the same highest bit share a kernel. */
public final class SearchBinning extends CachedBinning {
    private final double[] edges;
    private final Table table;
    private final int bins;
    private final boolean upperInclusive;

    private SearchBinning(double[] edges, int bins, boolean upperInclusive) {
        super(FIRST_BUCKET + bins, bins);
        this.edges = edges;
        this.table = new Table(Element.DOUBLE, edges);
        this.bins = bins;
        this.upperInclusive = upperInclusive;
    }

    /** Returns the bins [a, b) between edges that never descend. The array must not change afterwards. */
    public static SearchBinning halfOpen(double[] edges) {
        return new SearchBinning(edges, edges.length - 1, false);
    }

    /** Returns the bins (a, b] around ascending bounds. The array must not change afterwards. */
    public static SearchBinning upperBounds(double[] bounds) {
        double[] searched = bounds.length == 0 ? new double[] {Double.POSITIVE_INFINITY} : bounds;
        return new SearchBinning(searched, bounds.length + 1, true);
    }

    @Override
    int write(BinningWriter writer) {
        return writer.withNonFinite(finiteCode(writer));
    }

    private int finiteCode(BinningWriter writer) {
        Nodes nodes = writer.nodes;
        Op passed = upperInclusive ? LESS : LESS_OR_EQUAL;
        int x = writer.asDouble(upperInclusive);
        int slot = nodes.table(table);

        // The first probe picks one of two overlapping runs whose length is a power of two, so nothing is padded.
        int run = Integer.highestOneBit(edges.length);
        int inUpperRun = nodes.apply(passed, writer.argument(edges[run - 1]), x);
        int lastPassed = nodes.select(inUpperRun, writer.argument(edges.length - run), nodes.constant(-1));
        for (int step = run / 2; step > 0; step /= 2) {
            int probe = nodes.apply(ADD, lastPassed, nodes.constant(step));
            lastPassed = nodes.select(nodes.apply(passed, nodes.lookup(slot, probe), x), probe, lastPassed);
        }
        return upperInclusive
                ? nodes.apply(ADD, lastPassed, nodes.constant(FIRST_BUCKET + 1))
                : writer.halfOpenCode(lastPassed, bins);
    }
}
