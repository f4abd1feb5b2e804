package io.gpuflux.scheduler.internal.opencl;

/**
 * What a device allows.
 *
 * @param localMemory bytes for each group
 * @param maxAllocation bytes in one buffer
 */
public record Limits(int maxGroupSize, long localMemory, long maxAllocation) {}
