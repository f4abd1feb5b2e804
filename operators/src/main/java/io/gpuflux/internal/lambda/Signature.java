package io.gpuflux.internal.lambda;

import io.gpuflux.scheduler.internal.expr.Type;
import java.util.List;

/** What an operator passes to its lambda, and what it takes back. */
record Signature(List<Type> columns, boolean indexed, Type result) {}
