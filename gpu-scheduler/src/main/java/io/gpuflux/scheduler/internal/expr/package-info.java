/** The expression language and its definition. It knows nothing of streams or back ends. */
package io.gpuflux.scheduler.internal.expr;
