package io.gpuflux.scheduler.internal.device.runtime;

import java.util.Set;

/**
 * What a device allows.
 *
 * @param localMemory bytes for each group
 * @param maxAllocation bytes in one buffer
 * @param lacks what it cannot compute as Java does
 */
public record DeviceLimits(int maxGroupSize, long localMemory, long maxAllocation, Set<Feature> lacks) {}
