/**
 * Hands histograms to OpenTelemetry and Prometheus. Each class needs its library, which gpuflux does not bring in, and
 * works without the other.
 */
package io.gpuflux.export;
