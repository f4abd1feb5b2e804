package io.gpuflux.scheduler.internal.device.runtime;

/**
 * What a device allows.
 *
 * @param localMemory bytes for each group
 * @param maxAllocation bytes in one buffer
 */
public record DeviceLimits(int maxGroupSize, long localMemory, long maxAllocation) {}
