package io.gpuflux.internal.lambda;

import io.gpuflux.scheduler.internal.expr.Type;
import io.gpuflux.scheduler.internal.math.MathLibrary;
import java.util.List;

/** What an operator passes to its lambda, what it takes back, and whose functions the lambda calls. */
record Signature(List<Type> columns, boolean indexed, Type result, MathLibrary math) {}
