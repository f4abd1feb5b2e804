package io.gpuflux.scheduler.internal.jvm.codegen;

/**
 * Generated code that does the same to each row of a block. It has no state, so plans and threads share it. It is a class,
 * since a call through an interface with so many implementations takes twice as long.
 */
public abstract class Loop {
    Loop() {}

    /**
     * Runs over a block.
     *
     * @param operands where each of the loop's arrays is in {@code arrays}, and then each of its scalars and flags in
     *     {@code scalars}
     * @param offset where the block starts in the arrays that are columns. It starts at 0 in all others
     */
    public abstract void run(Object[] arrays, long[] scalars, int[] operands, int offset, int rows);
}
