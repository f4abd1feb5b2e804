/** Turns a lambda's bytecode into an expression, by symbolic execution. It knows nothing of streams or back ends. */
package io.gpuflux.internal.lambda;
