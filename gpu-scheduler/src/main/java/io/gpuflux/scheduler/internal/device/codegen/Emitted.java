package io.gpuflux.scheduler.internal.device.codegen;

import io.gpuflux.scheduler.internal.expr.Type;

/** Nodes as OpenCL C: statements, and the expressions that name their results after them. */
public sealed interface Emitted permits Emitter {
    /** Returns a {@code const} declaration for each node, a line each, to stand in a block. */
    String statements();

    /** Returns the expression of a numeric node. */
    String value(int node);

    /**
     * Returns a boolean node as the condition that {@code c ? a : b} needs to choose between values of a type: ints for
     * ints and floats, longs for longs and doubles. False is 0; true is 1 in a scalar and -1 in a vector's lane.
     */
    String mask(int node, Type like);
}
