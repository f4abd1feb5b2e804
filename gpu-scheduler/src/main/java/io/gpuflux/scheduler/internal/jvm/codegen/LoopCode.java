package io.gpuflux.scheduler.internal.jvm.codegen;

import io.gpuflux.scheduler.internal.expr.Element;
import io.gpuflux.scheduler.internal.expr.Node;
import io.gpuflux.scheduler.internal.expr.Type;
import io.gpuflux.scheduler.internal.plan.ItemAccess;
import java.util.List;

/**
 * What one loop computes for each row. It numbers its arrays and scalars from 0, so equal work anywhere has equal code,
 * and is generated and compiled once.
 *
 * @param nodes in which an input's column and a lookup's table are positions among the arrays
 * @param gate the boolean without which a row's gated stores and its counts are left out, or {@link Node#NONE}
 * @param flags the nodes for which it notes whether any row has them true or, if they are integers, negative
 */
public record LoopCode(
        List<Node> nodes,
        List<Operand> arrays,
        int scalars,
        List<Store> stores,
        List<Computation.Count> counts,
        int gate,
        List<Integer> flags,
        Kind kind) {
    /** How a loop is meant to run. */
    enum Kind {
        /** A row at a time. */
        SCALAR,
        /** Written a row at a time, in a shape that C2 vectorises. */
        AUTO_VECTORISED,
        VECTOR_API,
        /** As a {@link BitCopy}, which needs no new code. */
        BIT_COPY;

        boolean isSimd() {
            return this == AUTO_VECTORISED || this == VECTOR_API;
        }
    }

    /**
     * An array. A column is read from the block's offset on.
     *
     * @param ofItem the number of the column, if the array is that of the items; otherwise {@link Node#NONE}
     */
    record Operand(Element element, boolean column, int ofItem) {
        Operand(Element element, boolean column) {
            this(element, column, Node.NONE);
        }

        boolean isItems() {
            return ofItem != Node.NONE;
        }
    }

    /** Writes a node to an array, which may be one that the loop reads: all of a row is read first. */
    record Store(int node, int array, boolean gated) {}

    /** Returns the code of {@code arrays[2][row] = arrays[0][arrays[1][row]]}. */
    public static LoopCode gather(Element element) {
        Operand values = new Operand(element, false);
        return new LoopCode(
                List.of(new Node.Input(Type.INT, 1), new Node.Lookup(element, 0, 0)),
                List.of(values, new Operand(Element.INT, false), values),
                0,
                List.of(new Store(1, 2, false)),
                List.of(),
                Node.NONE,
                List.of(),
                Kind.SCALAR);
    }

    LoopCode with(List<Node> otherNodes, int otherScalars) {
        return new LoopCode(List.copyOf(otherNodes), arrays, otherScalars, stores, counts, gate, flags, kind);
    }

    public Loop generate() {
        return switch (kind) {
            case SCALAR, AUTO_VECTORISED ->
                readsItems()
                        ? new ItemLoop(this)
                        : new ScalarLoopWriter(this, new Assembler<>(Loop.class), ScalarLoopWriter.NO_ITEMS)
                                .write()
                                .define();
            case VECTOR_API -> new VectorLoopWriter(this).write().define();
            case BIT_COPY -> BitCopy.loop(nodes.get(0).type(), arrays.get(0).column());
        };
    }

    /** Whether HotSpot will compile it, and not only interpret it. */
    boolean isCompilable() {
        // A short loop need not be measured: a node takes at most 40 bytes, and a count as much as eight nodes.
        int forItems = readsItems() ? ItemAccess.MOST_BYTES : 0;
        return nodes.size() + stores.size() + 8 * counts.size() + forItems / 40 < 150
                || new ScalarLoopWriter(this, Assembler.measuring(Loop.class), ScalarLoopWriter.NO_ITEMS)
                        .write()
                        .compilable(forItems);
    }

    boolean readsItems() {
        return arrays.stream().anyMatch(Operand::isItems);
    }
}
