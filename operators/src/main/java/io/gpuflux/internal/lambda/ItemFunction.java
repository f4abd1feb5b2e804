package io.gpuflux.internal.lambda;

import io.gpuflux.scheduler.internal.expr.Expression;
import java.util.List;

/**
 * What a lambda computes from an item.
 *
 * @param columns what the expression's inputs stand for, by their numbers. It need not use them all. For a lambda that takes numbers, it is empty
 */
public record ItemFunction(Expression expression, List<ItemColumn> columns) {}
