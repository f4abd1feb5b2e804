/** A telemetry service: posts flow into one shared pipeline, and out to a live page and to Prometheus. */
@NullMarked
package io.gpuflux.samples.serve;

import org.jspecify.annotations.NullMarked;
