package io.gpuflux.scheduler.internal.device.runtime;

/** A kernel argument that stands for so many bytes of each group's local memory. */
public record LocalMemory(long bytes) {}
