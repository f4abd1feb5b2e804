/**
 * Operators for {@link reactor.core.publisher.Flux#transform} that run on OpenCL devices or the JVM. Start from
 * {@link io.gpuflux.GpuOperators}; {@link io.gpuflux.GpuOperator} states what every operator promises.
 */
package io.gpuflux;
