/** A scheduler's meters for Micrometer, which gpuflux does not bring in. */
package io.gpuflux.scheduler.micrometer;
