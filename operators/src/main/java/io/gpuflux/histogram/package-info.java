/**
 * What the histogram operators take and emit: {@link io.gpuflux.histogram.Bins} and windows in,
 * {@link io.gpuflux.histogram.Histogram}s of exact counts out. None of these needs a scheduler.
 */
package io.gpuflux.histogram;
