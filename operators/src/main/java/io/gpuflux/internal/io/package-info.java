/** Turns the elements of a stream into columns, and outputs back into elements. It knows no threads and no windows. */
package io.gpuflux.internal.io;
