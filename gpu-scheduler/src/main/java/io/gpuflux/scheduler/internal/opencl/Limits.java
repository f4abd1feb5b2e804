package io.gpuflux.scheduler.internal.opencl;

/**
 * What a device allows.
 *
 * @param localMemory bytes for each group
 * @param maxAllocation bytes in one buffer
 * @param maxParameterBytes the size of all of a kernel's arguments together
 * @param nativeDoubleWidth the doubles in one of the processor's vectors, at least 1
 */
public record Limits(
        int maxGroupSize, long localMemory, long maxAllocation, int maxParameterBytes, int nativeDoubleWidth) {}
