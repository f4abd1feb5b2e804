package io.gpuflux.scheduler.internal.jvm.codegen;

import io.gpuflux.scheduler.internal.expr.Element;
import io.gpuflux.scheduler.internal.expr.Node;
import io.gpuflux.scheduler.internal.expr.Type;
import java.util.List;

/**
 * One loop, cut out of a computation: its code, and what its operands stand for. In the code's order, those are the
 * values that it reads, its tables, the value that it mends or those that it writes, its arguments, the
 * constants that it is passed, and its flags.
 *
 * @param mended the node whose usual values it writes over, or {@link Node#NONE}
 */
record LoopCut(
        LoopCode code,
        List<Integer> reads,
        List<Integer> tables,
        int mended,
        List<Integer> writes,
        List<Integer> arguments,
        List<Node> constants,
        List<Integer> flags) {

    /** Returns the element of the register for a node. */
    static Element element(Node node) {
        return Element.of(node.type() == Type.BOOLEAN ? Type.INT : node.type());
    }
}
