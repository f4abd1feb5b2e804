/** Runs a plan on one device: stages a batch, launches its kernels and reads the results back. */
package io.gpuflux.scheduler.internal.device;
