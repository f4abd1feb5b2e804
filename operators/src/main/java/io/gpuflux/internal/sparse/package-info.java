/** Checks, assembles and reads sparse matrices. It never multiplies them: back ends do that. */
package io.gpuflux.internal.sparse;
