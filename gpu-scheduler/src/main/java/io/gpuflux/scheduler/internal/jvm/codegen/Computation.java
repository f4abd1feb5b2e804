package io.gpuflux.scheduler.internal.jvm.codegen;

import io.gpuflux.scheduler.internal.expr.Node;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntUnaryOperator;
import java.util.stream.Stream;

/**
 * Nodes, and what is wanted of them.
 *
 * @param results the nodes whose value in each row is wanted. A boolean comes as an int that is 0 or 1
 * @param counts the histograms, each of which has its own {@link Counters}
 * @param gate the boolean without which nothing else of a row is wanted but {@code failed}, or {@link Node#NONE}
 * @param failed the node that says whether Java would have thrown, or {@link Node#NONE}
 */
public record Computation(
        List<Node> nodes, List<Integer> results, List<Count> counts, int gate, int failed, Source source) {
    /** Where the rows come from. */
    public enum Source {
        COLUMNS,
        /** Columns in which all the rows of a block have one position, so that it is uniform. */
        TRANSPOSED,
        /** The user's objects. Only scalar loops can read those. */
        ITEMS
    }

    /**
     * The nodes of a histogram: whether a row counts ({@link Node#NONE} if all do), its code, and its sample.
     *
     * @param counters the place of its counters among those of all the histograms
     */
    public record Count(int mask, int code, int sample, int counters) {
        Stream<Integer> roots() {
            return Stream.of(mask, code, sample).filter(root -> root != Node.NONE);
        }

        Count renumbered(IntUnaryOperator moved) {
            return new Count(
                    mask == Node.NONE ? mask : moved.applyAsInt(mask),
                    moved.applyAsInt(code),
                    moved.applyAsInt(sample),
                    counters);
        }
    }

    /** Returns the nodes that the histograms read. */
    List<Integer> counted() {
        return counts.stream().flatMap(Count::roots).toList();
    }

    /** Returns all the nodes that are wanted. */
    List<Integer> roots() {
        List<Integer> roots = new ArrayList<>(results);
        roots.addAll(counted());
        if (failed != Node.NONE) {
            roots.add(failed);
        }
        return roots;
    }
}
