package io.gpuflux.scheduler.internal.opencl;

/** A kernel argument that stands for so many bytes of each group's local memory. */
public record Local(long bytes) {}
