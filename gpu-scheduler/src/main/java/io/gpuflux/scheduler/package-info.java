/**
 * The {@link io.gpuflux.scheduler.GpuScheduler}, which owns devices, memory and kernels, with its settings and
 * statistics. An application needs one, shared by all its streams.
 */
package io.gpuflux.scheduler;
