/** Writes the bytecode of loops, and holds what they use by name. It runs nothing. */
package io.gpuflux.scheduler.internal.jvm.codegen;
