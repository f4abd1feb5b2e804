/** Lowers a body to loops over blocks of rows, and writes their bytecode. It knows nothing of batches or terminals. */
package io.gpuflux.scheduler.internal.jvm.codegen;
