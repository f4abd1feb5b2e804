package io.gpuflux.internal.lambda;

import io.gpuflux.scheduler.internal.expr.Expression;
import io.gpuflux.scheduler.internal.expr.Type;
import java.util.List;

/**
 * The lambdas of a scan, whose state is a record of primitives. A boolean, byte, short or char component is an int.
 *
 * @param types the types of the state's components, in their order
 * @param initial the bits of the first state's components
 * @param step takes the components and then the value, and has a result for each component of the next state
 * @param output takes the components
 */
public record ScanTranslation(List<Type> types, List<Long> initial, Expression step, Expression output) {}
