/** The commands of {@code samples/run}. */
@NullMarked
package io.gpuflux.samples;

import org.jspecify.annotations.NullMarked;
