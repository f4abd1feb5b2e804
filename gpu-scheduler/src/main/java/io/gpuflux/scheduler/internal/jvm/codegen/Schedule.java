package io.gpuflux.scheduler.internal.jvm.codegen;

import io.gpuflux.scheduler.internal.expr.Element;
import io.gpuflux.scheduler.internal.expr.Node;
import java.util.List;

/**
 * The loops that take a block of rows through a computation. They pass values on in <em>registers</em>, each an array
 * with an entry for every row of the block. It refers to no data.
 *
 * <p>The arrays that the loops are given are a {@link BitCopy}, the {@link Counters}, the items and the way to read
 * them or else the columns, the tables, and then the registers.
 *
 * @param uniform the nodes that are the same in every row of a block. Scalar i is node i's value, and the flags come after them
 * @param position the array that must hold the rows' positions, or {@link Node#NONE}
 * @param results the array of each of the computation's results
 * @param failed the flag that is negative if Java would have thrown, or {@link Node#NONE}
 * @param rowMultiple what a block's rows must be padded to a multiple of
 * @param takesOffset whether a block may begin anywhere in its columns. C2 vectorises only loops that have one index
 */
@SuppressWarnings("ArrayRecordComponent") // Lists would cost a call through an interface for each step of each block.
public record Schedule(
        List<Node> uniform,
        int scalars,
        int tables,
        List<Element> registers,
        int position,
        Step[] steps,
        int[] results,
        int failed,
        int rowMultiple,
        boolean takesOffset) {
    public static final int BIT_COPY = 0;
    public static final int COUNTERS = 1;
    public static final int ITEMS = 2;
    public static final int ITEM_ACCESS = 3;
    public static final int FIRST_COLUMN = 4;

    /**
     * One call of a loop.
     *
     * @param guard the flag without which it is left out, or {@link Node#NONE}
     * @param counts whether it counts rows, and so must not see the padding
     */
    @SuppressWarnings("ArrayRecordComponent")
    public record Step(Loop loop, int[] operands, int guard, boolean counts) {}
}
