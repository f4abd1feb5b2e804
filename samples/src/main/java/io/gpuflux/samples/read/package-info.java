/** Streams rows out of CSV and NDJSON as people save them. The command and the service share it. */
@NullMarked
package io.gpuflux.samples.read;

import org.jspecify.annotations.NullMarked;
