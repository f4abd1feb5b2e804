/** Immutable sparse matrices for the spmv operator, and a reader for Matrix Market files. */
package io.gpuflux.sparse;
