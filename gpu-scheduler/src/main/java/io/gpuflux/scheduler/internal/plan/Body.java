package io.gpuflux.scheduler.internal.plan;

import io.gpuflux.scheduler.internal.expr.Element;
import io.gpuflux.scheduler.internal.expr.Node;
import java.util.List;
import java.util.stream.Stream;

/**
 * What one pass does to each row: all of its maps, filters and binning as one computation. It holds code and no data,
 * so it can key a cache.
 *
 * @param values the result. Before a histogram there is one for each binning: the sample as a double, or NaN if it is
 *     dropped or not finite, which is what a sum, a minimum and a maximum must leave out
 * @param codes the bucket code for each binning, with dropped rows accounted for; empty without a histogram
 * @param kept the boolean that says whether the filters keep a row; {@link Node#NONE} with no filter or with a histogram
 * @param failed the boolean that says whether Java would have thrown; {@link Node#NONE} if it cannot
 */
public record Body(List<Node> nodes, List<Integer> values, List<Integer> codes, int kept, int failed) {
    /** Returns the nodes that are results of any kind. Some may be {@link Node#NONE}. */
    public List<Integer> roots() {
        return roots(values, codes, kept, failed);
    }

    static List<Integer> roots(List<Integer> values, List<Integer> codes, int kept, int failed) {
        return Stream.of(values, codes, List.of(kept, failed))
                .flatMap(List::stream)
                .toList();
    }

    /** Returns the element of the values. */
    public Element output() {
        return Element.of(nodes.get(values.get(0)).type());
    }

    public boolean usesPosition() {
        return nodes.stream().anyMatch(Node.Position.class::isInstance);
    }
}
